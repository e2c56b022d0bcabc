#include "hw/worker/freeze_watch.h"

#include <algorithm>
#include <ctime>

namespace wiretwin::hw {
namespace {

using namespace std::chrono_literals;

constexpr auto kNap = 50ms;
constexpr auto kShortestFreeze = 150ms;

/// Unlike the monotonic clock, it runs on while the machine is suspended.
std::chrono::nanoseconds time_since_boot() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

}  // namespace

FreezeWatch::FreezeWatch()
    : thread_([this, last = time_since_boot()](const std::stop_token& stop) mutable {
        do {
          std::this_thread::sleep_for(kNap);
          const std::chrono::nanoseconds now = time_since_boot();
          longest_ = std::max<Duration>(longest_, now - last - kNap);
          last = now;
        } while (!stop.stop_requested());
      }) {}

Duration FreezeWatch::longest_freeze() {
  thread_ = {};
  return longest_.load() >= kShortestFreeze ? longest_.load() : Duration{};
}

}  // namespace wiretwin::hw
