// Packets that travel together, and the first-come first-served server that they pass.
#pragma once

#include <algorithm>
#include <vector>

#include "model/base/units.h"

namespace wiretwin::sim {

enum class Fidelity {
  fast,   ///< A train's first and last packets are timed, and a run stops at steady state.
  exact,  ///< Every packet is timed at every stage, for the whole duration.
};

/// The times at which some packets of one size are ready for their next stage.
class Train {
 public:
  explicit Train(Fidelity fidelity) : is_exact_(fidelity == Fidelity::exact) {}

  /// Takes effect when it next starts anew.
  void set_fidelity(Fidelity fidelity) { is_exact_ = fidelity == Fidelity::exact; }

  Count size() const { return size_; }
  Instant first() const { return first_; }
  Instant last() const { return last_; }
  /// Each packet's time; empty unless the fidelity is exact and there are several.
  const std::vector<Instant>& times() const { return times_; }
  /// Unless they are known, the packets between the first and the last are evenly spread.
  Instant time_of(Count index) const {
    if (!times_.empty()) {
      return times_[static_cast<std::size_t>(index)];
    }
    return index == size_ - 1 ? last_ : first_ + (last_ - first_) / (size_ - 1) * index;
  }

  /// Starts anew with one packet.
  void reset(Instant time) {
    size_ = 1;
    first_ = last_ = time;
    times_.clear();
  }
  /// Starts anew with `size` packets, `spacing` apart.
  void reset(Count size, Instant first, Duration spacing = {});
  /// Starts anew with packets at these times, which may be none.
  void reset(const std::vector<Instant>& times);

  void delay(Duration time) {
    first_ += time;
    last_ += time;
    for (Instant& each : times_) {
      each += time;
    }
  }
  /// No packet is ready before `time`, nor within `spacing` of that for each one before it.
  void hold_until(Instant time, Duration spacing = {}) {
    first_ = std::max(first_, time);
    last_ = std::max(last_, time + spacing * (size_ - 1));
    for (Instant& each : times_) {
      each = std::max(each, time);
      time += spacing;
    }
  }
  /// Keeps the first `size` packets, at least one.
  void truncate(Count size);
  /// Turns every `group` packets into one, which is ready when the last of them is.
  void merge(Count group);

 private:
  friend class Server;

  bool is_exact_;
  Count size_ = 0;
  Instant first_;
  Instant last_;
  std::vector<Instant> times_;
};

struct Span {
  Instant begin;
  Instant end;
};

/// Serves one packet at a time. Work is booked ahead, so that passing a server takes no event. Each
/// call returns the time that it booked.
class Server {
 public:
  /// When the work booked so far ends.
  Instant free_at() const { return free_at_; }

  Span book(Instant ready, Duration work) {
    const Instant begin = std::max(ready, free_at_);
    free_at_ = begin + work;
    return {begin, free_at_};
  }

  /// Moves the train's times to when each packet leaves. The gaps in a slow train stay free for
  /// other trains, as on a link that interleaves packets.
  Span pass(Train& train, Duration each) {
    const Span span = book(train.first_, each * train.size_);
    train.first_ = span.begin + each;
    if (train.size_ == 1) {
      train.last_ = span.end;
      return span;
    }
    // The last packet waits either for all the others or for nothing.
    train.last_ = std::max(span.end, train.last_ + each);
    Instant done = span.begin;
    for (Instant& time : train.times_) {
      done = std::max(done, time) + each;
      train.last_ = time = done;
    }
    return span;
  }

 private:
  Instant free_at_;
};

/// A packet's share of some work for `packets`, rounded up.
constexpr Duration share_of(Duration work, Count packets) {
  return packets == 1 ? work : Duration{ceil_div(work.count(), packets)};
}

}  // namespace wiretwin::sim
