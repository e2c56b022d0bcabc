// One rank's measurement: warm-up, timed collectives back to back, and the check of their result.
#pragma once

#include <chrono>
#include <functional>

#include "hw/collective/executor.h"

namespace wiretwin::hw {

struct Waiting {
  bool spins = false;             ///< For a moment before it sleeps. That needs a core of its own.
  std::function<bool()> is_over;  ///< Asked ten times a second; true ends the run.
};

class Rank {
 public:
  /// Fills in the input. `memory` holds `plan.values()`.
  Rank(const RankPlan& plan, Mesh& mesh, std::span<float> memory, Waiting waiting);

  /// All ranks call it alike, and run the same number of collectives. Throws std::runtime_error.
  RankReport measure(Duration warm_up, Duration duration);

 private:
  using Time = std::chrono::steady_clock::time_point;

  /// At least one collective, in laps whose length follows from the pace of the last.
  RankReport run_for(Duration duration);
  /// Waits for all ranks, and returns the longest of their times.
  Duration meet(Duration own);
  void run(Executor& executor);

  const RankPlan& plan_;
  Mesh& mesh_;
  Waiting waiting_;
  Executor work_;
  Executor barrier_;
  Time next_check_;
  Count longest_lap_ = 0;
  Duration pace_{};
};

}  // namespace wiretwin::hw
