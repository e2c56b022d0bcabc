#include "sim/run/collective_cell.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "model/workload/workload.h"
#include "sim/run/bottleneck.h"
#include "sim/run/collective_plan.h"
#include "sim/run/row_reading.h"
#include "sim/run/stream_cell.h"
#include "sim/run/timeline.h"

namespace wiretwin::sim {
namespace {

/// Half of what the clock can count, in which the compute must end.
constexpr double kLongestComputeSeconds = 4e6;
/// Less than this share of the time is not worth fitting or naming.
constexpr double kNotableShare = 0.01;
/// A thread this busy with TCP's calls depends on their costs.
constexpr double kBusyProxy = 0.6;

/// What was past a cable when it failed has long arrived by then.
constexpr Duration kLongestDetour = std::chrono::seconds(10);

struct RankTestbed {
  std::unique_ptr<Testbed> testbed;
  Ranks* ranks = nullptr;
};

RankTestbed build_ranks(Inputs& inputs, const CollectiveTrial& trial, Tracer tracer = {}) {
  Schedule schedule = schedule_of(inputs.reading(&Cell::ranks, &Cell::hosts).cell, 0);
  schedule.ranks = schedule.ranks_per_host * trial.hosts;
  const bool has_nics = trial.hosts > 1;
  auto testbed = std::make_unique<Testbed>(
      plan_for_cell(inputs, has_nics ? schedule.ranks : 0, trial.detail, std::move(tracer)));
  testbed->add_hosts(inputs, trial.hosts, has_nics ? schedule.ranks_per_host : 0);
  std::vector<RankSite> sites;
  sites.reserve(static_cast<std::size_t>(schedule.ranks));
  for (Count rank = 0; rank < schedule.ranks; ++rank) {
    sites.push_back({testbed->host(rank / schedule.ranks_per_host), rank % schedule.ranks_per_host,
                     has_nics ? &testbed->device(rank) : nullptr});
  }
  auto ranks = std::make_unique<Ranks>(inputs, testbed->add_flow({}), sites, schedule, trial.series,
                                       Callback::to<&World::stop>(&testbed->world()));
  RankTestbed built{.ranks = ranks.get()};
  testbed->install(std::move(ranks));
  testbed->start();
  built.testbed = std::move(testbed);
  return built;
}

struct Timing {
  double seconds = 0;
  double simulated = 0;  ///< Over all the trials that it comes from.
  Duration compute{};    ///< Of one call.
  Loads loads;
  Row row;  ///< What the largest trial counted.
  std::string failure;
};

Timing time_trial(Inputs& inputs, const CollectiveTrial& trial) {
  const auto [testbed, ranks] = build_ranks(inputs, trial);
  if (to_seconds(ranks->compute_time()) * static_cast<double>(trial.series.collectives) >
      kLongestComputeSeconds) {
    return {.failure = "it would last longer than the simulator's clock runs"};
  }
  World& world = testbed->world();
  if (const auto& on_progress = inputs.reading().on_progress) {
    world.set_heartbeat([&, running = ranks] { on_progress(running->progress()); });
  }
  const Network& network = testbed->network();
  // Senders would try for ever to get through a cable that stays down.
  for (Instant end = network.settles_at();
       network.has_failures() && !world.has_stopped() && world.has_events();
       end += kLongestDetour) {
    world.run_events(end + kLongestDetour);
    if (!ranks->has_finished() && !network.severed().empty()) {
      return {.failure = "it never ends: " + network.severed()};
    }
  }
  world.run_events();
  if (world.has_used_seed()) {
    inputs.reading(&Cell::seed);
  }
  if (!ranks->has_finished()) {
    world.run_until(world.now() + std::chrono::seconds(1));
    const std::string deadlock = deadlock_note(testbed->network());
    if (deadlock.empty()) {
      throw std::logic_error("the collective's schedule left a rank waiting");
    }
    return {.failure = "it never ends. " + deadlock};
  }
  const RunTotals run = totals_so_far(*testbed);
  const RunReader reader(*testbed, run);
  const double seconds = to_seconds(run.duration);
  return {.seconds = seconds,
          .simulated = seconds,
          .compute = ranks->compute_time(),
          .loads = reader.loads().of_run(),
          .row = reader.whole_row()};
}

/// From the timings of `count` and half as many, that of `whole`.
template <class Time>
Timing extrapolated(Count count, Count whole, Time time) {
  Timing timing = time(count);
  if (count == whole || !timing.failure.empty()) {
    return timing;
  }
  Timing brief = time(count / 2);
  if (!brief.failure.empty()) {
    return brief;
  }
  const double further = 2 * static_cast<double>(whole - count) / static_cast<double>(count);
  const double seconds = timing.seconds + (timing.seconds - brief.seconds) * further;
  for (StageLoad& each : timing.loads.stages) {
    const double busy = each.load * timing.seconds;
    const double added = busy - brief.loads.of(each.stage) * brief.seconds;
    each.load = std::clamp((busy + added * further) / seconds, 0.0, 1.0);
  }
  timing.seconds = seconds;
  timing.simulated += brief.simulated;
  return timing;
}

Timing time_plan(Inputs& inputs, const CollectivePlan& plan) {
  return extrapolated(plan.largest.hosts, inputs[&Cell::hosts], [&](Count hosts) {
    return extrapolated(plan.largest.series.rounds, plan.whole.rounds, [&](Count rounds) {
      CollectiveTrial trial = plan.largest;
      trial.hosts = hosts;
      trial.series.rounds = rounds;
      return time_trial(inputs, trial);
    });
  });
}

/// What happened in the network, for the whole of one collective or step.
void add_network_counts(Outcome& outcome, const Outcome& trial, double scale) {
  if (!trial.drops_switch) {
    return;
  }
  for (const auto count : {&Outcome::drops_switch, &Outcome::drops_nic, &Outcome::pause_frames,
                           &Outcome::ecn_marks, &Outcome::retries}) {
    if (const Figure& counted = trial.*count) {
      outcome.*count = std::round(*counted * scale);
    }
  }
  outcome.paused_pct = trial.paused_pct;
  outcome.loss_pct = trial.loss_pct;
  outcome.peak_switch_bytes = trial.peak_switch_bytes;
}

/// A collective's waits add to its time even where a link is the limit.
void add_effects(Row& row) {
  const Cell& cell = row.cell;
  const auto add_if = [&](bool is_in_play, Effect effect) {
    if (is_in_play) {
      row.effects.push_back(effect_name(effect));
    }
  };
  const bool waits = load_of(row, Stage::latency) > kNotableShare;
  const bool is_bulk = cell.protocol == Protocol::bulk;
  const Stage limit = row.outcome.limit();
  const bool moves = waits || limit == Stage::channel || limit == Stage::proxy;
  const bool reduces =
      cell.collective == Collective::all_reduce || cell.collective == Collective::reduce_scatter;
  add_if(waits, Effect::launch);
  add_if(waits && cell.hosts > 1, Effect::proxy_wait);
  add_if(waits && cell.hosts < cell.ranks, Effect::nvlink_wait);
  add_if(waits && is_bulk, Effect::fence);
  add_if(moves && is_bulk, Effect::copy);
  add_if(moves && is_bulk && reduces, Effect::reduce);
  add_if(moves && !is_bulk, Effect::flags);
  // These stages' values act here too, though the stages have no gauge or are not the limit.
  if (waits) {
    row.effects.push_back(info_of(Stage::latency).name);
  }
  if (cell.transport == Transport::tcp && load_of(row, Stage::proxy) > kBusyProxy) {
    row.effects.insert(row.effects.end(),
                       {info_of(Stage::tx_worker).name, info_of(Stage::rx_reader).name});
  }
}

void add_compute_figures(Row& row, Inputs& inputs, CollectivePlan plan, const Timing& timing) {
  plan.largest.series.bucket = {};
  const double alone = time_plan(inputs, plan).seconds;
  const double busy =
      to_seconds(timing.compute) * static_cast<double>(plan.whole.collectives) / timing.seconds;
  row.outcome.compute_us = rounded_figure(to_microseconds(timing.compute));
  if (alone > 0) {
    row.outcome.compute_hidden_pct =
        rounded_figure(100 * hidden_share(busy, alone / timing.seconds));
  }
}

}  // namespace

Row simulate_collective(Inputs& inputs, Fidelity fidelity) {
  const Setup& setup = inputs.reading(&Cell::collective);
  const Cell& cell = setup.cell;
  const CollectivePlan plan = plan_collective(inputs, fidelity);
  Timing timing = plan.excess.empty() ? time_plan(inputs, plan) : Timing{.failure = plan.excess};
  if (!timing.failure.empty()) {
    return deferred_row(cell, timing.failure);
  }

  // Whatever no stage was busy with is the waiting of one step for another.
  Loads& loads = timing.loads;
  const double idle = 1 - busiest_from(loads, Stage::tx_worker).load;
  loads.raise(Stage::latency, idle);
  if (computes_first(cell) && !cell.overlap) {
    loads.raise(Stage::overlap, std::max(loads.of(Stage::gpu), loads.of(Stage::cpu_workload)));
  }
  const CollectiveTrial& trial = plan.largest;
  const double rounds =
      static_cast<double>(plan.whole.rounds) / static_cast<double>(trial.series.rounds);
  const double hosts = static_cast<double>(cell.hosts) / static_cast<double>(trial.hosts);
  const auto in_a_row = static_cast<double>(computes_first(cell) ? 1 : plan.whole.collectives);
  const Outcome& counted = timing.row.outcome;
  // As in a measurement, both are one rank's.
  const double cpu_pct = rounded_figure(100 * (loads.tx_cores + loads.rx_cores) * hosts /
                                        static_cast<double>(cell.ranks));
  Row row{.cell = cell,
          .outcome = {.source = "sim",
                      .status = Status::predicted,
                      .latency_p50_us = counted.latency_p50_us,
                      .latency_p99_us = counted.latency_p99_us,
                      .latency_p999_us = counted.latency_p999_us,
                      .cpu_tx_pct = cpu_pct,
                      .cpu_rx_pct = cpu_pct,
                      .gpu_pct = counted.gpu_pct,
                      .method = method_of(trial.detail, rounds * hosts > 1),
                      .simulated_s = rounded_figure(timing.simulated)}};
  set_collective_time(row.outcome, cell, 1e6 * timing.seconds / in_a_row);
  // Pauses and marks come and go with DCQCN's swings, so a short run's say little of a long one's.
  if (!trial.detail.has_ideal_switches && rounds * hosts == 1) {
    add_network_counts(row.outcome, counted, 1 / in_a_row);
  }
  if (!row.outcome.gpu_pct) {
    row.outcome.gpu_pct = rounded_figure(100 * loads.of(Stage::channel));
  }
  set_stages(row, loads);
  add_effects(row);
  if (computes_first(cell)) {
    add_compute_figures(row, inputs, plan, timing);
  }
  if (setup.trace_slices > 0) {
    row.timeline = record_timeline(setup.trace_slices, Duration::max(), [&](Tracer tracer) {
      return build_ranks(inputs, trial, std::move(tracer)).testbed;
    });
  }
  return row;
}

}  // namespace wiretwin::sim
