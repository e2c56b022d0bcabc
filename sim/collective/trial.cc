#include "sim/collective/trial.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "sim/run/row_reading.h"
#include "sim/run/timeline.h"

namespace wiretwin::sim {
namespace {

/// Half of what the clock can count, in which the compute must end.
constexpr double kLongestComputeSeconds = 4e6;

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
  if (trial.sender) {
    const bool is_in_host = (*trial.sender + 1) % schedule.ranks_per_host != 0;
    const auto pair = sites.begin() + *trial.sender;
    sites = std::vector<RankSite>{{pair[0].host, 0, pair[0].device},
                                  {pair[1].host, is_in_host ? 1 : 0, pair[1].device}};
    schedule = {Collective::broadcast, Algorithm::ring, 2, is_in_host ? 2 : 1};
  }
  auto ranks = std::make_unique<Ranks>(inputs, testbed->add_flow({}), sites, schedule, trial.series,
                                       Callback::to<&World::stop>(&testbed->world()));
  RankTestbed built{.ranks = ranks.get()};
  testbed->install(std::move(ranks));
  testbed->start();
  built.testbed = std::move(testbed);
  return built;
}

/// nccl-tests times some calls in a row, and takes the mean over ranks. Those that were not
/// simulated follow at the pace of the last ones.
double time_of_each(Inputs& inputs, const Ranks& ranks, Count collectives, double seconds) {
  const auto calls = static_cast<double>(inputs[&Software::collective].timed_calls);
  const auto simulated = static_cast<double>(collectives);
  if (calls == 0) {
    return seconds / simulated;
  }
  const double pace =
      collectives > 1 ? (seconds - to_seconds(ranks.first_finish())) / (simulated - 1) : seconds;
  return (to_seconds(ranks.mean_finish()) + (calls - simulated) * pace) / calls;
}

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
          .each = time_of_each(inputs, *ranks, trial.series.collectives, seconds),
          .simulated = seconds,
          .compute = ranks->compute_time(),
          .loads = reader.loads().of_run(),
          .row = reader.whole_row()};
}

/// From the timings of `count` and half as many, that of `whole`.
template <class Time>
Timing extrapolated(Count count, Count whole, bool by_doublings, Time time) {
  Timing timing = time(count);
  if (count == whole || !timing.failure.empty()) {
    return timing;
  }
  Timing brief = time(count / 2);
  if (!brief.failure.empty()) {
    return brief;
  }
  const double ratio = static_cast<double>(whole) / static_cast<double>(count);
  const double further = by_doublings ? std::ceil(std::log2(ratio)) : 2 * (ratio - 1);
  const double seconds = timing.seconds + (timing.seconds - brief.seconds) * further;
  for (StageLoad& each : timing.loads.stages) {
    const double busy = each.load * timing.seconds;
    const double added = busy - brief.loads.of(each.stage) * brief.seconds;
    each.load = std::clamp((busy + added * further) / seconds, 0.0, 1.0);
  }
  timing.seconds = seconds;
  timing.each += (timing.each - brief.each) * further;
  timing.simulated += brief.simulated;
  return timing;
}

}  // namespace

Timing time_plan(Inputs& inputs, const CollectivePlan& plan) {
  return extrapolated(plan.largest.hosts, inputs[&Cell::hosts], plan.grows_by_levels,
                      [&](Count hosts) {
                        return extrapolated(plan.largest.series.rounds, plan.whole.rounds, false,
                                            [&](Count rounds) {
                                              CollectiveTrial trial = plan.largest;
                                              trial.hosts = hosts;
                                              trial.series.rounds = rounds;
                                              return time_trial(inputs, trial);
                                            });
                      });
}

Timeline timeline_of(Inputs& inputs, const CollectiveTrial& trial) {
  return record_timeline(inputs.reading().trace_slices, Duration::max(), [&](Tracer tracer) {
    return build_ranks(inputs, trial, std::move(tracer)).testbed;
  });
}

}  // namespace wiretwin::sim
