// A deadline that may move. Putting it off costs no event.
#pragma once

#include <algorithm>

#include "sim/core/scheduler.h"

namespace wiretwin::sim {

class Timer : Pinned {
 public:
  Timer(Scheduler& scheduler, Callback on_due) : scheduler_(scheduler), on_due_(on_due) {}

  void set(Instant deadline) {
    deadline_ = deadline;
    if (deadline < next_event_ && !is_dormant_) {
      next_event_ = deadline;
      ++events_;
      scheduler_.at(deadline, Callback::to<&Timer::on_event>(this));
    }
  }
  /// A dormant timer keeps its deadline, but has no event. That suits one which can only be due
  /// after a loss.
  void set_dormant(bool is_dormant) {
    is_dormant_ = is_dormant;
    if (is_set()) {
      set(std::max(deadline_, scheduler_.now()));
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
    if (scheduler_.now() < deadline_ || is_dormant_) {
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
  bool is_dormant_ = false;
};

}  // namespace wiretwin::sim
