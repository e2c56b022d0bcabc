// A deadline that may move. Putting it off costs no event.
#pragma once

#include "sim/core/scheduler.h"

namespace wiretwin::sim {

class Timer : Pinned {
 public:
  Timer(Scheduler& scheduler, Callback on_due) : scheduler_(scheduler), on_due_(on_due) {}

  void set(Instant deadline) {
    deadline_ = deadline;
    if (deadline < next_event_) {
      next_event_ = deadline;
      ++events_;
      scheduler_.at(deadline, Callback::to<&Timer::on_event>(this));
    }
  }
  void cancel() { deadline_ = Instant::max(); }
  bool is_set() const { return deadline_ != Instant::max(); }
  /// Until it has none, it must not be destroyed.
  bool has_events() const { return events_ > 0; }

 private:
  void on_event() {
    --events_;
    if (scheduler_.now() < next_event_) {
      return;
    }
    next_event_ = Instant::max();
    if (scheduler_.now() < deadline_) {
      set(deadline_);
    } else {
      cancel();
      on_due_();
    }
  }

  Scheduler& scheduler_;
  Callback on_due_;
  Instant deadline_ = Instant::max();
  Instant next_event_ = Instant::max();
  Count events_ = 0;
};

}  // namespace wiretwin::sim
