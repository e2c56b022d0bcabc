#include "sim/core/scheduler.h"

#include <algorithm>
#include <stdexcept>

namespace wiretwin::sim {
namespace {

constexpr auto kLater = [](const auto& a, const auto& b) { return b.precedes(a); };

}  // namespace

void Scheduler::at(Instant time, Callback callback) {
  if (time < now_) {
    throw std::logic_error("the simulator scheduled an event in the past");
  }
  heap_.push_back({time, next_order_++, callback});
  std::ranges::push_heap(heap_, kLater);
}

void Scheduler::run_until(Instant end) {
  while (!heap_.empty() && heap_.front().time <= end) {
    const Event event = heap_.front();
    std::ranges::pop_heap(heap_, kLater);
    heap_.pop_back();
    now_ = event.time;
    ++events_run_;
    event.callback();
  }
  now_ = end;
}

}  // namespace wiretwin::sim
