// Runs a testbed for a duration, or until more running would only repeat itself.
#pragma once

#include <vector>

#include "sim/run/testbed.h"

namespace wiretwin::sim {

enum class RunEnding {
  whole,
  steady,
  shares_moving,  ///< The total had settled, but not how the flows share it.
  unsettled,      ///< Going on would have taken too long.
};

/// For the whole duration, however much of it was simulated.
struct RunTotals {
  Duration duration{};
  Duration simulated{};
  RunEnding ending = RunEnding::whole;
  /// If not, queues were still growing when the run stopped, and its latencies are too short.
  bool has_latencies = true;
  std::vector<Counts> flows;
  Latencies latencies;
  // By track.
  std::vector<double> loads;  ///< Each gauge's share of the time.
  std::vector<double> waits;  ///< Its `Gauge::waits`.
};

/// As things stand now.
RunTotals totals_so_far(const Testbed& testbed);

/// From now on its traffic must all be streams that have started, and last or stop by themselves.
RunTotals run_streams(Testbed& testbed, Duration duration);

}  // namespace wiretwin::sim
