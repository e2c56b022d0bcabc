#include "sim/run/bottleneck.h"

#include <algorithm>
#include <optional>

namespace wiretwin::sim {
namespace {

/// Loads this close are a tie.
constexpr double kTie = 0.001;
/// Less loss than this does not decide the rate.
constexpr double kNotableLoss = 0.001;
/// One queue pair leaves its rail idle for up to this between the NIC's turns, however deep it is.
constexpr double kIdleBetweenTurns = 0.1;

/// A resource idle for less than this is the limit, whatever also waits for it.
double notable_idle(Stage wait) {
  switch (wait) {
    case Stage::pacer:  // It waits only when it is the limit.
      return 0.003;
    case Stage::pause:  // These come with any full link.
    case Stage::dcqcn:
    case Stage::congestion_window:
      return 0.1;
    case Stage::latency:  // A collective always has steps to wait for.
      return 0.4;
    default:
      return 0.03;
  }
}

bool explains_idle_time(Stage wait, double load, const StageLoad& busiest) {
  const double idle = 1 - busiest.load;
  const bool holds_requests = wait == Stage::tx_depth || wait == Stage::worker_sleep;
  const double notable =
      holds_requests && is_pcie(busiest.stage) ? kIdleBetweenTurns : notable_idle(wait);
  return idle > notable && load > idle / 2;
}

/// A receiver that waits for compute calls is to blame for what backs up behind it. If the compute
/// is itself the busiest stage, more overlap would gain less than faster compute.
const StageInfo& unless_compute(const Loads& loads, const StageLoad& busiest,
                                const StageInfo* otherwise) {
  if (!explains_idle_time(Stage::overlap, loads.of(Stage::overlap), busiest)) {
    return *otherwise;
  }
  return is_compute(busiest.stage) ? *busiest.info : info_of(Stage::overlap);
}

/// A receiver that stalls, and is fast enough in between, loses packets to the stall.
const StageInfo* unless_stall(const Loads& loads, const StageLoad& busiest,
                              const StageInfo* otherwise) {
  const double stalled = loads.of(Stage::stall);
  return stalled > 0 && 1 - busiest.load - stalled > notable_idle(Stage::stall)
             ? &info_of(Stage::stall)
             : otherwise;
}

}  // namespace

StageLoad busiest_from(const Loads& loads, Stage first) {
  StageLoad best{first, &info_of(first), -1};
  for (const StageLoad& each : loads.stages) {
    if (each.stage >= first && !is_wait(each.stage) && each.load >= best.load - kTie) {
      best = {each.stage, each.info, std::max(each.load, best.load)};
    }
  }
  return best;
}

const StageInfo& bottleneck_of(const Loads& loads) {
  // Where packets are lost, what comes before the loss does not limit what is delivered.
  const Counts& totals = loads.totals;
  const double notable = kNotableLoss * totals[Tally::delivered];
  if (totals[Tally::dropped_at_socket] > notable) {
    const StageLoad busiest = busiest_from(loads, Stage::rx_reader);
    return unless_compute(loads, busiest, unless_stall(loads, busiest, busiest.info));
  }
  if (totals[Tally::dropped_at_ring] > notable) {
    const StageLoad busiest = busiest_from(loads, Stage::rx_softirq);
    return unless_compute(
        loads, busiest,
        unless_stall(loads, busiest,
                     loads.of(Stage::rx_depth) > 0 ? &info_of(Stage::rx_depth) : busiest.info));
  }
  if (totals[Tally::dropped_at_nic] > notable) {
    return info_of(std::ranges::max({Stage::pcie_rx, Stage::memory_rx, Stage::nic_duplex}, {},
                                    [&](Stage stage) { return loads.of(stage); }));
  }
  if (totals[Tally::dropped_at_switch] > notable) {
    return info_of(loads.of(Stage::switch_port) >= loads.of(Stage::wire) - kTie ? Stage::switch_port
                                                                                : Stage::wire);
  }

  // Otherwise the busiest resource, unless some wait explains most of its idle time.
  StageLoad busiest = busiest_from(loads, Stage::tx_worker);
  busiest.load =
      std::min(busiest.load * static_cast<double>(loads.turns), std::max(busiest.load, 1.0));
  // A stall only delays what a paced sender sends.
  const Stage last_harmless =
      loads.keeps_pace && explains_idle_time(Stage::pacer, loads.of(Stage::pacer), busiest)
          ? Stage::stall
          : Stage::overlap;
  const auto wait = std::ranges::find_if(loads.stages, [&](const StageLoad& each) {
    return each.stage > last_harmless && (each.stage != Stage::pacer || loads.keeps_pace) &&
           explains_idle_time(each.stage, each.load, busiest);
  });
  // A sender that is only a port never makes up for a short wait.
  if (wait == loads.stages.end() && totals[Tally::rnr_stall] > 0 && loads.of(Stage::stall) > 0) {
    return *unless_stall(loads, busiest, busiest.info);
  }
  const StageLoad& limit = wait == loads.stages.end() ? busiest : *wait;
  return loads.pushes_back && limit.stage != Stage::pacer
             ? unless_compute(loads, busiest, limit.info)
             : *limit.info;
}

void set_stages(Row& row, const Loads& loads) {
  for (const auto& [stage, info, load] : loads.stages) {
    row.stages.push_back({info->name, info->help, load, is_wait(stage)});
  }
  row.outcome.bottleneck = bottleneck_of(loads).name;
}

}  // namespace wiretwin::sim
