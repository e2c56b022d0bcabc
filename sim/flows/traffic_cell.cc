#include "sim/flows/traffic_cell.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "model/run/memory.h"
#include "model/scenario/variable.h"
#include "sim/flows/flow_mix.h"
#include "sim/flows/slowdown.h"
#include "sim/run/bottleneck.h"
#include "sim/run/qualify.h"
#include "sim/run/row_reading.h"
#include "sim/run/stream_cell.h"
#include "sim/run/timeline.h"

namespace wiretwin::sim {
namespace {

/// Listing a flow takes its outcome here, and a row of its own where it is written.
constexpr double kBytesPerListedFlow = sizeof(Outcome) + 2 * sizeof(Row);

struct MixTestbed {
  std::unique_ptr<Testbed> testbed;
  FlowMix* mix = nullptr;
};

MixTestbed build_mix(ListedTraffic& traffic, Fidelity fidelity,
                     std::function<void(const EndedFlow&)> on_end, Tracer tracer = {}) {
  MixTestbed built{traffic.build(fidelity, false, std::move(tracer))};
  auto mix = std::make_unique<FlowMix>(*built.testbed, traffic, std::move(on_end));
  built.mix = mix.get();
  built.testbed->install(std::move(mix));
  built.testbed->start();
  return built;
}

class TrafficRun {
 public:
  TrafficRun(Inputs& inputs, ListedTraffic& traffic, Fidelity fidelity)
      : inputs_(inputs),
        setup_(inputs.reading(&Cell::flow)),
        traffic_(traffic),
        built_(build_mix(traffic, fidelity, [this](const EndedFlow& flow) { on_end(flow); })),
        testbed_(*built_.testbed),
        idle_(traffic, fidelity),
        outcomes_(setup_.lists_flows ? static_cast<std::size_t>(traffic.size()) : 0) {}

  Row run() {
    report_progress(testbed_.world(), setup_);
    const RunTotals run = built_.mix->run(setup_.cell.duration);
    if (testbed_.world().has_used_seed()) {
      inputs_.reading(&Cell::seed);
    }
    const RunReader reader(testbed_, run);
    Row whole = reader.whole_row(traffic_.are_all_paced());
    add_lasting(whole, reader);
    add_completion(whole);
    for (Outcome& outcome : outcomes_) {
      outcome.simulated_s = whole.outcome.simulated_s;
    }
    chosen_.outcome.simulated_s = whole.outcome.simulated_s;
    Row row = setup_.cell.flow > 0 ? std::move(chosen_) : std::move(whole);
    row.cell = setup_.cell;
    row.flows = std::move(outcomes_);
    note_ignored(row, traffic_.ignored());
    return row;
  }

 private:
  bool is_wanted(Count flow) const { return setup_.lists_flows || setup_.cell.flow == flow + 1; }

  Bytes size_of_flow(Count flow) const {
    const Cell& cell = traffic_.kind_of(flow).setup.cell;
    return cell.is_collective() ? cell.payload : traffic_[flow].size;
  }

  /// Says which flow the row is about, and keeps it where it is wanted.
  void keep(Count flow, const Row& figures) {
    const PlannedKind& kind = traffic_.kind_of(flow);
    const Cell& cell = kind.setup.cell;
    const auto name = [&](Count host) {
      return testbed_.network().topology().names[static_cast<std::size_t>(host)];
    };
    Outcome outcome = figures.outcome;
    outcome.src_host = name(kind.ranks.empty() ? traffic_[flow].from : kind.ranks.front());
    outcome.dst_host = name(kind.ranks.empty() ? traffic_[flow].to : kind.ranks.back());
    outcome.flow_kind = cell.is_collective() ? to_text(setting_named("collective").read(cell))
                                             : std::string(name_of(cell.transport));
    outcome.flow_bytes = traffic_.lasts(flow) ? std::nullopt : Figure(size_of_flow(flow).count());
    outcome.flow_start_s = to_seconds(traffic_[flow].start);
    if (setup_.cell.flow == flow + 1) {
      chosen_ = figures;
      chosen_.outcome = outcome;
    }
    if (setup_.lists_flows) {
      outcomes_[static_cast<std::size_t>(flow)] = std::move(outcome);
    }
  }

  void on_end(const EndedFlow& flow) {
    const Duration time = flow.life.end - flow.life.begin;
    Figure slowdown;
    if (!flow.is_whole()) {
      ++(flow.has_finished ? incomplete_ : unfinished_);
    } else {
      last_end_ = flow.life.end;
      if (const std::optional<Duration> alone = idle_.time_alone(flow.number, time)) {
        slowdown = rounded_figure(ratio(time, *alone));
        slowed_.push_back({size_of_flow(flow.number), *slowdown});
      }
    }
    if (is_wanted(flow.number)) {
      Row row = row_of(flow, std::max(time, Duration{1}));
      row.outcome.slowdown_p50 = slowdown;
      keep(flow.number, row);
    }
  }

  Row row_of(const EndedFlow& flow, Duration time) {
    Row row{.outcome = {.source = "sim",
                        .status = Status::predicted,
                        .method = method_of(testbed_.world().detail(), false)}};
    Outcome& outcome = row.outcome;
    CountSum sum;
    sum.add(traffic_.info_of(flow.number), flow.counts);
    sum.fill(outcome, time, testbed_.network().is_fabric());
    set_receiver_figures(outcome, flow.meter.own_latencies(), flow.meter.peak_ring());
    set_stages(row, loads_during(flow.meter, flow.counts, flow.life));
    const Cell& cell = traffic_.kind_of(flow.number).setup.cell;
    if (cell.is_collective()) {
      outcome.gbps = outcome.tx_gbps = outcome.packets = outcome.pps = std::nullopt;
    }
    if (!flow.is_whole()) {
      add_note(row, {.text = flow.has_finished ? "some of its data never arrived"
                                               : "it had not finished when the run ended"});
    } else if (cell.is_collective()) {
      set_collective_time(outcome, cell, to_microseconds(time));
    } else {
      outcome.time_us = rounded_figure(to_microseconds(time));
    }
    return row;
  }

  /// Only a flow that lasts has an interval, and the sum has one only if all do.
  void add_lasting(Row& whole, const RunReader& reader) {
    std::vector<Row> rows;
    double low = 0;
    double high = 0;
    for (const Count flow : built_.mix->lasting()) {
      Row& row = rows.emplace_back(reader.flow_row(rows.size()));
      const Setup& own = traffic_.kind_of(flow).setup;
      add_uncertainty(row, own);
      const double share = ratio(testbed_.flows()[rows.size() - 1].life, setup_.cell.duration);
      low += row.outcome.gbps_low.value_or(0) * share;
      high += row.outcome.gbps_high.value_or(0) * share;
      keep(flow, row);
    }
    if (std::ssize(rows) == traffic_.size()) {
      reader.add_shares(whole, rows);
      whole.outcome.gbps_low = std::min(rounded_figure(low), whole.outcome.gbps.value_or(0));
      whole.outcome.gbps_high = std::max(rounded_figure(high), whole.outcome.gbps.value_or(0));
    }
  }

  void add_completion(Row& whole) {
    if (last_end_ && unfinished_ + incomplete_ == 0) {
      whole.outcome.time_us = rounded_figure(to_microseconds(last_end_->time_since_epoch()));
    }
    for (const auto& [flows, fate] : {std::pair{unfinished_, "had not finished when the run ended"},
                                      {incomplete_, "lost data for good"}}) {
      if (flows > 0) {
        add_note(whole, {.text = fmt::format("{} of {} flows {}, and have no time or slowdown",
                                             flows, traffic_.size(), fate)});
      }
    }
    set_slowdowns(whole, std::move(slowed_));
  }

  Inputs& inputs_;
  const Setup& setup_;
  ListedTraffic& traffic_;
  MixTestbed built_;
  Testbed& testbed_;
  IdleNetwork idle_;
  std::vector<Outcome> outcomes_;
  Row chosen_;
  std::vector<SlowedFlow> slowed_;
  std::optional<Instant> last_end_;
  Count unfinished_ = 0;
  Count incomplete_ = 0;
};

}  // namespace

Row simulate_traffic(Inputs& inputs, Fidelity fidelity) {
  const Setup& setup = inputs.reading();
  ListedTraffic traffic(inputs);
  if (!traffic.excess().empty()) {
    return deferred_row(setup.cell, traffic.excess());
  }
  const double needed =
      setup.lists_flows ? kBytesPerListedFlow * static_cast<double>(traffic.size()) : 0;
  if (const auto usable = static_cast<double>(usable_memory().count()); needed > usable) {
    return deferred_row(setup.cell, fmt::format("a row for each flow would take about {:.1f} GB of "
                                                "memory, and there is {:.1f} GB; leave out --flows",
                                                needed / 1e9, usable / 1e9));
  }
  Row row = TrafficRun(inputs, traffic, fidelity).run();
  if (setup.trace_slices > 0) {
    row.timeline = record_timeline(setup.trace_slices, setup.cell.duration, [&](Tracer tracer) {
      return build_mix(traffic, fidelity, [](const EndedFlow&) {}, std::move(tracer)).testbed;
    });
  }
  return row;
}

}  // namespace wiretwin::sim
