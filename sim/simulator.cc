#include "sim/simulator.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "model/wire.h"
#include "sim/bottleneck.h"
#include "sim/simulation.h"

namespace wiretwin::sim {
namespace {

/// An estimate that is out by a factor of two could make such a stage the limit.
constexpr double kLoadThatMatters = 0.5;

std::string_view missing_stage(const Cell& cell) {
  if (cell.collective != Collective::none) {
    return "the simulator has no collectives";
  }
  if (cell.hosts > 2) {
    return "the simulator has no switch, which more than two hosts need";
  }
  return cell.workload != Workload::none ? "the simulator has no GPU stage to run a workload" : "";
}

std::vector<std::string_view> stages_that_matter(const Simulation& simulation, Point bottleneck) {
  std::vector<std::string_view> stages{name_of(bottleneck)};
  for (const StageLoad& stage : simulation.loads) {
    if (!is_wait(stage.point) && stage.load >= kLoadThatMatters) {
      stages.push_back(name_of(stage.point));
    }
  }
  if (simulation.used_slow_cores) {
    stages.emplace_back("slow_core");
  }
  if (simulation.crossed_clusters) {
    stages.emplace_back("cluster_crossing");
  }
  return stages;
}

std::string note_for(const Setup& setup, const Simulation& simulation, Point bottleneck) {
  const auto stages = stages_that_matter(simulation, bottleneck);
  std::vector<std::string_view> estimates;
  const auto collect = [&](const std::vector<Provenance>& values, std::string_view prefix) {
    for (const Provenance& value : values) {
      const auto decides = [&](auto stage) {
        return value.stages.find(stage) != std::string::npos;
      };
      if (value.origin == Origin::estimated && value.name.starts_with(prefix) &&
          std::ranges::any_of(stages, decides)) {
        estimates.emplace_back(value.name);
      }
    }
  };
  collect(setup.platform.provenance, "");
  collect(setup.software.provenance, name_of(setup.cell.transport));

  std::vector<std::string> notes;
  if (flows_of(setup.cell) < setup.cell.rails) {
    notes.push_back(fmt::format("a connection stays on one rail, so set pairs={} to use them all",
                                setup.cell.rails));
  }
  if (simulation.run.totals[Tally::delivered] == 0) {
    notes.emplace_back("no whole message or batch arrives within duration_s");
  }
  const double allowed = setup.cell.target.in_gbps() * 1e9 * to_seconds(setup.cell.duration) *
                         static_cast<double>(setup.cell.directions());
  if (setup.cell.is_paced() &&
      simulation.run.totals[Tally::delivered] * counted_bytes(setup.cell).bits() > 1.02 * allowed) {
    notes.emplace_back(
        "above target_gbps because whole batches go at once, and few fit in duration_s");
  }
  if (!estimates.empty()) {
    notes.push_back(fmt::format("rests on estimates: {}", fmt::join(estimates, " ")));
  }
  return fmt::to_string(fmt::join(notes, "; "));
}

}  // namespace

Outcome Simulator::predict(const Setup& setup) const {
  const Cell& cell = setup.cell;
  if (const std::string_view missing = missing_stage(cell); !missing.empty()) {
    return {.source = "sim", .status = Status::deferred, .note = std::string(missing)};
  }
  const Simulation simulation = simulate(setup, fidelity_);
  const Point bottleneck = bottleneck_of(simulation);
  const auto each_way = PerTally<double>::from([&](Tally tally) {
    return std::round(simulation.run.totals[tally] / static_cast<double>(cell.directions()));
  });
  const double delivered = each_way[Tally::delivered];
  const double sent = delivered + each_way.dropped();
  const double seconds = to_seconds(cell.duration);
  const double gbps_each = counted_bytes(cell).bits() / seconds / 1e9;
  Outcome outcome{
      .source = "sim",
      .status = Status::predicted,
      .gbps = tidy(delivered * gbps_each),
      .tx_gbps = tidy(sent * gbps_each),
      .packets = delivered,
      .pps = tidy(delivered / seconds),
      .loss_pct = sent > 0 ? Figure(tidy(100 * each_way.dropped() / sent)) : std::nullopt,
      .bottleneck = std::string(name_of(bottleneck)),
      .drops_nic = each_way[Tally::dropped_at_nic],
      .drops_ring = each_way[Tally::dropped_at_ring],
      .drops_socket = each_way[Tally::dropped_at_socket],
      .rnr_retries = each_way[Tally::rnr_stall],
      .cpu_tx_pct = tidy(100 * simulation.tx_cores),
      .cpu_rx_pct = tidy(100 * simulation.rx_cores),
      .note = note_for(setup, simulation, bottleneck),
  };
  set_latencies(outcome, simulation.run.latencies);
  return outcome;
}

}  // namespace wiretwin::sim
