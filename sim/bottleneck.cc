#include "sim/bottleneck.h"

#include <algorithm>
#include <optional>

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

bool explains_idle_time(const StageLoad& wait, const StageLoad& busiest) {
  const double idle = 1 - busiest.load;
  return idle > (wait.point == Point::pacer ? kNotableIdleIfPaced : kNotableIdle) &&
         wait.load > idle / 2;
}

/// A receiver that waits for compute calls is to blame for what backs up behind it. If the compute
/// is itself the busiest stage, more overlap would gain less than faster compute.
std::optional<Point> compute_to_blame(const Simulation& simulation, const StageLoad& busiest) {
  if (!explains_idle_time({Point::overlap, simulation.load_of(Point::overlap)}, busiest)) {
    return std::nullopt;
  }
  return is_compute(busiest.point) ? busiest.point : Point::overlap;
}

Point limit_after_loss(const Simulation& simulation, Point first) {
  const StageLoad busiest = busiest_from(simulation, first);
  return compute_to_blame(simulation, busiest).value_or(busiest.point);
}

}  // namespace

Point bottleneck_of(const Simulation& simulation) {
  // Where packets are lost, what comes before the loss does not limit what is delivered.
  const PerTally<double>& totals = simulation.run.totals;
  const double notable = kNotableLoss * totals[Tally::delivered];
  if (totals[Tally::dropped_at_socket] > notable) {
    return limit_after_loss(simulation, Point::rx_reader);
  }
  if (totals[Tally::dropped_at_ring] > notable) {
    return limit_after_loss(simulation, Point::rx_softirq);
  }
  if (totals[Tally::dropped_at_nic] > notable) {
    return Point::pcie_rx;
  }

  // Otherwise the busiest resource, unless some wait explains most of its idle time.
  const StageLoad busiest = busiest_from(simulation, Point::tx_worker);
  const auto wait = std::ranges::find_if(simulation.loads, [&](const StageLoad& stage) {
    return stage.point > Point::overlap && explains_idle_time(stage, busiest);
  });
  const Point limit = wait == simulation.loads.end() ? busiest.point : wait->point;
  if (simulation.pushes_back && limit != Point::pacer) {
    return compute_to_blame(simulation, busiest).value_or(limit);
  }
  return limit;
}

std::vector<StageUse> stages_of(const Simulation& simulation) {
  std::vector<StageUse> stages;
  stages.reserve(simulation.loads.size());
  for (const auto& [point, load] : simulation.loads) {
    stages.push_back({name_of(point), help_of(point), load, is_wait(point)});
  }
  return stages;
}

}  // namespace wiretwin::sim
