#include "sim/core/scheduler.h"

#include <stdexcept>

namespace wiretwin::sim {
namespace {

constexpr Count kEventsPerHeartbeat = 1 << 20;

}  // namespace

void Scheduler::at(Instant time, Callback callback) {
  if (time < now_) {
    throw std::logic_error("the simulator scheduled an event in the past");
  }
  const Event event{static_cast<Key>(time.time_since_epoch().count()) << 64 | next_order_++,
                    callback};
  if (std::exchange(is_first_spent_, false)) {
    replace_first(event);
    return;
  }
  std::size_t place = heap_.size();
  heap_.push_back(event);
  for (; place > 0 && event.key < heap_[(place - 1) / 2].key; place = (place - 1) / 2) {
    heap_[place] = heap_[(place - 1) / 2];
  }
  heap_[place] = event;
}

void Scheduler::replace_first(const Event& event) {
  const std::size_t size = heap_.size();
  std::size_t place = 0;
  for (std::size_t child = 1; child < size; child = 2 * place + 1) {
    if (child + 1 < size) {
      child += static_cast<std::size_t>(heap_[child + 1].key < heap_[child].key);
    }
    if (event.key < heap_[child].key) {
      break;
    }
    heap_[place] = heap_[child];
    place = child;
  }
  heap_[place] = event;
}

void Scheduler::run_events(Instant end) {
  while (!heap_.empty() && !has_stopped_) {
    const Instant time{Duration{static_cast<Count>(heap_.front().key >> 64)}};
    if (time > end) {
      return;
    }
    now_ = time;
    is_first_spent_ = true;
    const Callback callback = heap_.front().callback;
    callback();
    if (std::exchange(is_first_spent_, false)) {
      const Event last = heap_.back();
      heap_.pop_back();
      if (!heap_.empty()) {
        replace_first(last);
      }
    }
    if (++events_run_ % kEventsPerHeartbeat == 0 && heartbeat_) {
      heartbeat_();
    }
  }
}

void Scheduler::run_until(Instant end) {
  run_events(end);
  now_ = has_stopped_ ? now_ : end;
}

}  // namespace wiretwin::sim
