// Runs one cell through the simulator, and tells all that the run showed.
#pragma once

#include <vector>

#include "model/setup.h"
#include "sim/core/gauge.h"
#include "sim/core/steady_state.h"

namespace wiretwin::sim {

/// The busiest instance of a stage, as a share of the time. A thread's core counts as a whole.
struct StageLoad {
  Point point;
  double load;
};

struct Simulation {
  RunTotals run;                 ///< Of both directions together.
  std::vector<StageLoad> loads;  ///< In the order of `Point`.
  double tx_cores = 0;
  double rx_cores = 0;
  std::vector<std::string_view> effects;  ///< As in `Row`.

  /// As things stood when the simulation stopped, which may be before the cell's end.
  PerTally<double> counted;
  Count in_flight = 0;
  Count events = 0;
};

/// The cell must be a stream between two ends, without a workload.
Simulation simulate(const Setup& setup, Fidelity fidelity, Tracer tracer = {});

}  // namespace wiretwin::sim
