// The measuring loop, for every transport: warm-up, pacing, stamps, checking and draining.
#pragma once

#include <atomic>
#include <chrono>

#include "hw/worker/link.h"

namespace wiretwin::hw {

/// Monotonic, and the same in all processes of one machine.
using Clock = std::chrono::steady_clock;

/// Shared by an end's threads.
struct Schedule {
  bool is_timed(Clock::time_point now) const { return now >= timed_from && now < timed_until; }

  Clock::time_point start;
  Clock::time_point timed_from;
  Clock::time_point timed_until;
  std::atomic<bool> is_draining = false;  ///< The other end has sent all that it will.
  std::atomic<bool> is_aborted = false;
};

/// Sends until the duration ends. `index` counts the end's senders.
Tallies send_loop(Sender& sender, const Job& job, const Schedule& schedule, Count index);

/// Receives until the end is draining and nothing more comes.
Tallies receive_loop(Receiver& receiver, const Job& job, const Schedule& schedule);

}  // namespace wiretwin::hw
