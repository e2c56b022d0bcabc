// The two ends of one run, which may be one of a round.
#pragma once

#include <functional>

#include "hw/control/process/supervisor.h"

namespace wiretwin::hw {

struct PairRun {
  /// Such runs go on side by side, a thread each. What a host lacks then fails only that row, and
  /// the row keeps the link's expected rate and shape.
  bool is_one_of_many() const { return wait_for_others != nullptr; }

  Endpoints ends;
  /// Called once both ends are connected, with the longest that it may take. The traffic starts
  /// when it returns.
  std::function<void(Duration)> wait_for_others;
  /// Its place among those of its round, for `burst_phase`.
  Count place = 0;
  Count places = 1;
};

/// As `supervise`, for one of many. Throws RunFailure or Interrupted.
Reports supervise_in_round(const PairRun& pair, const Jobs& jobs, Duration timeout,
                           const Interruption& interruption);

}  // namespace wiretwin::hw
