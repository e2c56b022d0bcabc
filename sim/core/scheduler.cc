#include "sim/core/scheduler.h"

#include <stdexcept>

namespace wiretwin::sim {
namespace {

constexpr Count kEventsPerHeartbeat = 1 << 20;

}  // namespace

void Scheduler::refuse_past() {
  throw std::logic_error("the simulator scheduled an event in the past");
}

void Scheduler::push(Key key, Callback callback) {
  std::size_t place = size_++;
  if (heap_.size() == size_) {
    heap_.push_back(kNever);
  }
  for (; place > 0 && key < heap_[(place - 1) / 2].key; place = (place - 1) / 2) {
    heap_[place] = heap_[(place - 1) / 2];
  }
  heap_[place] = {key, callback};
}

void Scheduler::replace_first(Key key, Callback callback) {
  Event* const heap = heap_.data();
  const std::size_t size = size_;
  std::size_t place = 0;
  for (std::size_t child = 1; child < size; child = 2 * place + 1) {
    child += static_cast<std::size_t>(heap[child + 1].key < heap[child].key);
    if (key < heap[child].key) {
      break;
    }
    heap[place] = heap[child];
    place = child;
  }
  heap[place] = {key, callback};
}

void Scheduler::run_events(Instant end) {
  while (size_ > 0 && !has_stopped_) {
    const Instant time{Duration{static_cast<Count>(heap_.front().key >> 64)}};
    if (time > end) {
      return;
    }
    now_ = time;
    is_first_spent_ = true;
    const Callback callback = heap_.front().callback;
    callback();
    if (std::exchange(is_first_spent_, false)) {
      const Event last = std::exchange(heap_[--size_], kNever);
      if (size_ > 0) {
        replace_first(last.key, last.callback);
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
