#include "sim/bottleneck.h"

#include <algorithm>

namespace wiretwin::sim {
namespace {

/// Loads this close are a tie, which goes to the stage downstream.
constexpr double kTie = 0.001;
/// Less loss than this does not decide the rate.
constexpr double kNotableLoss = 0.001;
/// A resource idle for less than this is the limit, whatever also waits for it. The pacer waits
/// only when it is the limit, so it needs less of a margin.
constexpr double kNotableIdle = 0.03;
constexpr double kNotableIdleIfPaced = 0.003;

StageLoad busiest_from(const Simulation& simulation, Point first) {
  StageLoad best{first, -1};
  for (const StageLoad& stage : simulation.loads) {
    if (stage.point >= first && !is_wait(stage.point) && stage.load >= best.load - kTie) {
      best = {stage.point, std::max(stage.load, best.load)};
    }
  }
  return best;
}

}  // namespace

Point bottleneck_of(const Simulation& simulation) {
  // Where packets are lost, what comes before the loss does not limit what is delivered.
  const PerTally<double>& totals = simulation.run.totals;
  const double notable = kNotableLoss * totals[Tally::delivered];
  if (totals[Tally::dropped_at_socket] > notable) {
    return busiest_from(simulation, Point::rx_reader).point;
  }
  if (totals[Tally::dropped_at_ring] > notable) {
    return busiest_from(simulation, Point::rx_softirq).point;
  }
  if (totals[Tally::dropped_at_nic] > notable) {
    return Point::pcie_rx;
  }

  // Otherwise the busiest resource, unless some wait explains most of its idle time.
  const StageLoad busiest = busiest_from(simulation, Point::tx_worker);
  const double idle = 1 - busiest.load;
  for (const StageLoad& stage : simulation.loads) {
    const double margin = stage.point == Point::pacer ? kNotableIdleIfPaced : kNotableIdle;
    if (is_wait(stage.point) && idle > margin && stage.load > idle / 2) {
      return stage.point;
    }
  }
  return busiest.point;
}

}  // namespace wiretwin::sim
