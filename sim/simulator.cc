#include "sim/simulator.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "model/network/wire.h"
#include "model/uncertainty/influence.h"
#include "model/uncertainty/interval.h"
#include "model/workload/workload.h"
#include "sim/bottleneck.h"
#include "sim/collectives/collective.h"
#include "sim/fabric/fabric.h"
#include "sim/simulation.h"
#include "sim/timeline.h"

namespace wiretwin::sim {
namespace {

/// An estimate that is out by a factor of two could make such a stage the limit.
constexpr double kLoadThatMatters = 0.5;

/// Adds what every prediction has: the estimates that it rests on, and its interval.
void add_doubts(Row& row, const Setup& setup) {
  std::vector<std::string_view> estimates;
  for (const auto& [value, load] : influences(setup, row)) {
    if (value->origin == Origin::estimated && load >= kLoadThatMatters) {
      estimates.emplace_back(value->name);
    }
  }
  if (std::string& note = row.outcome.note; !estimates.empty()) {
    note += fmt::format("{}rests on estimates: {}", note.empty() ? "" : "; ",
                        fmt::join(estimates, " "));
  }
  set_interval(row, setup);
}

std::string note_for(const Setup& setup, const Simulation& simulation) {
  std::vector<std::string> notes;
  if (flows_of(setup.cell) < setup.cell.rails) {
    notes.push_back(fmt::format("a connection stays on one rail, so set pairs={} to use them all",
                                setup.cell.rails));
  }
  if (simulation.run.totals[Tally::delivered] == 0) {
    notes.emplace_back("no whole message or batch arrives within duration_s");
  }
  if (setup.cell.has_workload() && simulation.run.totals[Tally::call_ended] == 0) {
    notes.emplace_back("no compute call ends within duration_s");
  }
  const double allowed = setup.cell.target.in_gbps() * 1e9 * to_seconds(setup.cell.duration) *
                         static_cast<double>(setup.cell.directions());
  if (setup.cell.is_paced() &&
      simulation.run.totals[Tally::delivered] * counted_bytes(setup.cell).bits() > 1.02 * allowed) {
    notes.emplace_back(
        "above target_gbps because whole batches go at once, and few fit in duration_s");
  }
  return fmt::to_string(fmt::join(notes, "; "));
}

Outcome outcome_of(const Cell& cell, const Simulation& simulation) {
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
      .gbps = rounded_figure(delivered * gbps_each),
      .tx_gbps = rounded_figure(sent * gbps_each),
      .packets = delivered,
      .pps = rounded_figure(delivered / seconds),
      .loss_pct = sent > 0 ? Figure(rounded_figure(100 * each_way.dropped() / sent)) : std::nullopt,
      .bottleneck = std::string(name_of(bottleneck_of(simulation))),
      .drops_nic = each_way[Tally::dropped_at_nic],
      .drops_ring = each_way[Tally::dropped_at_ring],
      .drops_socket = each_way[Tally::dropped_at_socket],
      .rnr_retries = each_way[Tally::rnr_stall],
      .cpu_tx_pct = rounded_figure(100 * simulation.tx_cores),
      .cpu_rx_pct = rounded_figure(100 * simulation.rx_cores),
  };
  set_latencies(outcome, simulation.run.latencies);
  return outcome;
}

void add_workload_figures(Outcome& outcome, const Setup& setup, const Simulation& simulation,
                          Fidelity fidelity) {
  const bool on_gpu = setup.cell.workload_device == WorkloadDevice::gpu;
  const double busy = simulation.load_of(on_gpu ? Point::gpu : Point::cpu_workload);
  outcome.compute_path = compute_path(setup);
  outcome.compute_us = rounded_figure(to_microseconds(simulation.call_time));
  if (on_gpu) {
    outcome.gpu_pct = rounded_figure(100 * busy);
  }
  Setup bare = setup;
  bare.cell.workload = Workload::none;
  const double without = simulate(bare, fidelity).run.totals[Tally::delivered];
  if (busy > 0 && without > 0) {
    const double kept = simulation.run.totals[Tally::delivered] / without;
    outcome.compute_hidden_pct = rounded_figure(100 * hidden_share(busy, kept));
  }
}

Row fabric_row(const Setup& setup, Fidelity fidelity) {
  auto [whole, flows] = fabric::simulate_fabric(setup, fidelity);
  if (whole.outcome.status == Status::deferred) {
    return whole;
  }
  std::vector<Outcome> outcomes;
  Setup one_flow = setup;
  for (Row& flow : flows) {
    one_flow.cell = flow.cell;
    add_doubts(flow, one_flow);
    outcomes.push_back(flow.outcome);
  }
  if (setup.cell.flow > 0) {
    whole = flows.at(static_cast<std::size_t>(setup.cell.flow - 1));
  } else {
    add_doubts(whole, setup);
  }
  whole.flows = std::move(outcomes);
  return whole;
}

Row simulate_stream(const Setup& setup, Fidelity fidelity) {
  const Cell& cell = setup.cell;
  const Simulation simulation = simulate(setup, fidelity);
  Row row{.cell = cell,
          .outcome = outcome_of(cell, simulation),
          .stages = stages_of(simulation),
          .effects = simulation.effects};
  if (cell.has_workload()) {
    add_workload_figures(row.outcome, setup, simulation, fidelity);
  }
  row.outcome.note = note_for(setup, simulation);
  return row;
}

}  // namespace

Row Simulator::run(const Setup& setup) const {
  if (setup.cell.has_fabric() && !setup.cell.is_collective()) {
    return fabric_row(setup, fidelity_);
  }
  Row row = setup.cell.is_collective() ? simulate_collective(setup, fidelity_)
                                       : simulate_stream(setup, fidelity_);
  if (row.outcome.status == Status::deferred) {
    return row;
  }
  if (setup.trace_slices > 0) {
    row.timeline = record_timeline(setup, fidelity_);
  }
  add_doubts(row, setup);
  return row;
}

}  // namespace wiretwin::sim
