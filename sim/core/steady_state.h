// Runs a world for a duration, or until more running would only repeat itself.
#pragma once

#include <functional>
#include <vector>

#include "sim/core/meter.h"
#include "sim/core/world.h"

namespace wiretwin::sim {

struct RunLimits {
  Duration duration{};
  /// Messages per second that the pacers allow; 0 if unpaced.
  double paced_rate = 0;
  /// The length of a stall that may yet happen although it is rare; 0 if there is none.
  std::function<Duration()> possible_stall;
  /// The longest that any thread has gone without a compute call ending; 0 if there is no workload.
  std::function<Duration()> compute_gap = [] { return Duration{}; };
};

/// For the whole duration, however much of it was simulated.
struct RunTotals {
  PerTally<double> totals;
  Histogram latencies;
  std::vector<double> loads;  ///< Each gauge's share of the time, by track.
  Duration simulated{};
};

RunTotals run_world(World& world, const Meter& meter, const RunLimits& limits);

}  // namespace wiretwin::sim
