// How busy each stage was, for a whole run or for one flow.
#pragma once

#include <vector>

#include "sim/run/steady_state.h"

namespace wiretwin::sim {

/// The busiest instance of a stage, as a share of the time. A thread's core counts as a whole.
struct StageLoad {
  Stage stage{};
  const StageInfo* info = nullptr;
  double load = 0;
};

struct Loads {
  /// 0 if there is no such stage.
  double of(Stage stage) const;
  /// Adds that stage, unless it is there with a higher load.
  void raise(const StageLoad& load);
  void raise(Stage stage, double load) { raise({stage, &info_of(stage), load}); }

  std::vector<StageLoad> stages;  ///< In the order of `Stage`.
  Counts totals;                  ///< Of both directions together.
  double tx_cores = 0;
  double rx_cores = 0;
  bool pushes_back = false;  ///< As in `Traffic`.
  bool keeps_pace = true;    ///< If not, the pacer is no limit, though it may have waited.
  Count turns = 1;           ///< As in `FlowInfo`. A stage works in only one of them.
};

/// For a flow that ends now, with those counts. What no stage was busy with is latency.
Loads loads_during(const Meter& meter, const Counts& counts, Span life);

class LoadReader {
 public:
  LoadReader(const Testbed& testbed, const RunTotals& run);

  Loads of_run() const;
  /// The stages that it passes, with all that others add to them.
  Loads of_flow(std::size_t flow) const;
  /// Each once.
  std::vector<const Gauge*> gauges_of(std::size_t flow) const;

 private:
  void add(Loads& loads, const Gauge& gauge, double scale = 1) const;
  /// The gauge's load while that flow sent, over its load in the whole run.
  double scale_to_life(std::size_t flow, const Gauge& gauge) const;

  const Testbed& testbed_;
  const RunTotals& run_;
  // By track.
  std::vector<double> loads_;
  std::vector<double> cores_;
};

}  // namespace wiretwin::sim
