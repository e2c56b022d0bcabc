// Carries values into the future, in order. However many there are, one event is pending.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include "sim/core/fifo.h"
#include "sim/core/scheduler.h"

namespace wiretwin::sim {

template <class T>
class DelayLine : Pinned {
 public:
  DelayLine(Scheduler& scheduler, std::function<void(const T&)> receive)
      : scheduler_(scheduler), receive_(std::move(receive)) {}

  /// `value` comes out at `time`, or right after the one before it.
  void send(const T& value, Instant time) {
    if (values_.empty()) {
      scheduler_.at(time, Callback::to<&DelayLine::emit>(this));
    }
    values_.push({time, value});
  }

  Count size() const { return values_.size(); }
  const T& operator[](Count index) const { return values_[index].second; }

 private:
  void emit() {
    const T value = values_.pop().second;
    if (!values_.empty()) {
      scheduler_.at(std::max(values_.front().first, scheduler_.now()),
                    Callback::to<&DelayLine::emit>(this));
    }
    receive_(value);
  }

  Scheduler& scheduler_;
  std::function<void(const T&)> receive_;
  Fifo<std::pair<Instant, T>> values_;
};

}  // namespace wiretwin::sim
