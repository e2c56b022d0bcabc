// Carries values into the future, in order.
#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <utility>

#include "sim/core/scheduler.h"

namespace wiretwin::sim {

template <class T>
class DelayLine : Pinned {
 public:
  DelayLine(Scheduler& scheduler, std::function<void(T)> receive)
      : scheduler_(scheduler), receive_(std::move(receive)) {}

  /// `value` comes out at `time`, or right after the one before it.
  void send(T value, Instant time) {
    latest_ = std::max(latest_, time);
    values_.push_back(value);
    scheduler_.at(latest_, Callback::to<&DelayLine::emit>(this));
  }

  const std::deque<T>& contents() const { return values_; }

 private:
  void emit() {
    const T value = values_.front();
    values_.pop_front();
    receive_(value);
  }

  Scheduler& scheduler_;
  std::function<void(T)> receive_;
  std::deque<T> values_;
  Instant latest_;
};

}  // namespace wiretwin::sim
