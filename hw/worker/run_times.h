// When an end's threads start, count and stop.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include "hw/compute/engine.h"

namespace wiretwin::hw {

inline std::int64_t in_ns(Clock::time_point time) {
  return std::chrono::nanoseconds(time.time_since_epoch()).count();
}

inline Clock::duration on_clock(Duration time) { return std::chrono::ceil<Clock::duration>(time); }

/// Shared by an end's threads.
struct RunTimes {
  bool is_timed(Clock::time_point now) const { return now >= timed_from && now < timed_until; }

  Clock::time_point start;  ///< Of a period too, if there are bursts.
  Clock::time_point timed_from;
  Clock::time_point timed_until;
  Clock::time_point traced_from;          ///< The same at both ends.
  std::atomic<bool> is_draining = false;  ///< The other end has sent all that it will.
  std::atomic<bool> is_aborted = false;
};

}  // namespace wiretwin::hw
