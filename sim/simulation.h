// Runs one cell through the simulator, and tells all that the run showed.
#pragma once

#include <memory>
#include <vector>

#include "model/scenario/setup.h"
#include "sim/core/gauge.h"
#include "sim/core/steady_state.h"
#include "sim/devices/testbed.h"
#include "sim/transports/traffic.h"

namespace wiretwin::sim {

/// A cell's hardware and programs, started, with the clock at 0.
struct Experiment {
  Experiment(const Setup& setup, Fidelity fidelity, Tracer tracer);

  World world;
  Testbed testbed;
  std::unique_ptr<Traffic> traffic;
};

/// The busiest instance of a stage, as a share of the time. A thread's core counts as a whole.
struct StageLoad {
  Point point;
  double load;
};

struct Simulation {
  /// 0 if the cell has no such stage.
  double load_of(Point point) const;

  RunTotals run;                 ///< Of both directions together.
  std::vector<StageLoad> loads;  ///< In the order of `Point`.
  double tx_cores = 0;
  double rx_cores = 0;
  std::vector<std::string_view> effects;  ///< As in `Row`.
  Duration call_time{};                   ///< A compute call's, averaged over the threads.
  /// Whether a receiver that waits also makes the sender wait, rather than lose packets.
  bool pushes_back = false;

  /// As things stood when the simulation stopped, which may be before the cell's end.
  PerTally<double> counted;
  Count in_flight = 0;
  Count events = 0;
};

/// The cell must be a stream between two ends.
Simulation simulate(const Setup& setup, Fidelity fidelity, Tracer tracer = {});

}  // namespace wiretwin::sim
