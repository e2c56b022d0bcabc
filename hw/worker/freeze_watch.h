// Notices when the whole worker stands still, as in a paused virtual machine.
#pragma once

#include <atomic>
#include <thread>

#include "model/base/units.h"

namespace wiretwin::hw {

/// A thread that only sleeps, and sees by how much it oversleeps.
class FreezeWatch {
 public:
  FreezeWatch();

  /// Ends the watch. A delay that a busy machine's scheduler could cause counts as none.
  Duration longest_freeze();

 private:
  std::atomic<Duration> longest_{Duration::zero()};
  std::jthread thread_;
};

}  // namespace wiretwin::hw
