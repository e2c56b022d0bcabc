#include "hw/collective/rank.h"

#include <algorithm>

#include "hw/collective/values.h"
#include "hw/host/resources.h"

namespace wiretwin::hw {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr auto kCheckInterval = 100ms;
constexpr auto kLongestSpin = 1ms;
/// A short lap may have run on a full token bucket or empty buffers, and promise too much.
constexpr Count kMostGrowth = 16;
/// Of the duration; so little is not worth another lap.
constexpr double kNegligible = 0.1;

}  // namespace

Rank::Rank(const RankPlan& plan, Mesh& mesh, std::span<float> memory, Waiting waiting)
    : plan_(plan),
      mesh_(mesh),
      waiting_(std::move(waiting)),
      work_(plan.work, mesh, memory.first(2 * plan.work.values())),
      barrier_(plan.barrier, mesh, memory.last(2 * plan.barrier.values())) {
  fill_input(plan.work, work_.input());
}

RankReport Rank::measure(Duration warm_up, Duration duration) {
  run_for(warm_up);
  // So that what is checked is the work of the timed collectives.
  std::ranges::fill(work_.output(), 0.0F);
  RankReport report = run_for(duration);
  report.wrong_values = count_wrong(plan_.work, work_.output());
  return report;
}

RankReport Rank::run_for(Duration duration) {
  RankReport total;
  while (total.collectives == 0 ||
         duration - total.time > std::max(pace_ / 2, scaled(duration, kNegligible))) {
    const Count lap = longest_lap_ == 0
                          ? 1
                          : std::clamp<Count>(nearest(ratio(duration - total.time, pace_)), 1,
                                              kMostGrowth * longest_lap_);
    meet({});
    const Duration cpu_before = thread_cpu_time();
    const Time began = steady_clock::now();
    for (Count i = 0; i < lap; ++i) {
      run(work_);
    }
    const Duration own = steady_clock::now() - began;
    total.cpu += thread_cpu_time() - cpu_before;
    const Duration slowest = meet(own);
    total.collectives += lap;
    total.time += slowest;
    pace_ = std::max(slowest / lap, Duration{1});
    longest_lap_ = std::max(longest_lap_, lap);
  }
  return total;
}

Duration Rank::meet(Duration own) {
  std::ranges::fill(barrier_.input(), static_cast<float>(to_seconds(own)));
  run(barrier_);
  return from_seconds(std::ranges::max(barrier_.output()));
}

void Rank::run(Executor& executor) {
  executor.start();
  Time moved_at = steady_clock::now();
  while (true) {
    const bool has_moved = executor.advance();
    const Time now = steady_clock::now();
    if (now >= next_check_) {
      next_check_ = now + kCheckInterval;
      mesh_.check_health();
      if (waiting_.is_over()) {
        throw std::runtime_error(executor.activity());
      }
    }
    if (executor.is_done()) {
      return;
    }
    moved_at = has_moved ? now : moved_at;
    const bool stays_awake = has_moved || (waiting_.spins && now - moved_at < kLongestSpin);
    mesh_.poll(stays_awake ? 0ms : kCheckInterval);
  }
}

}  // namespace wiretwin::hw
