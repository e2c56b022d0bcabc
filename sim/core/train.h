// Packets that travel together, and the first-come first-served server that they pass.
#pragma once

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

  Count size() const { return size_; }
  Instant first() const { return first_; }
  Instant last() const { return last_; }
  /// Each packet's time; empty unless the fidelity is exact.
  const std::vector<Instant>& times() const { return times_; }

  /// Starts anew with `size` packets, `spacing` apart.
  void reset(Count size, Instant first, Duration spacing = {});
  void delay(Duration time);
  void hold_until(Instant time);
  /// Keeps the first `size` packets, at least one.
  void truncate(Count size);
  /// Turns every `group` packets into one, which is ready when the last of them is.
  void merge(Count group);

 private:
  friend class Server;

  Instant time_of(Count index) const;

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
  Span pass(Train& train, Duration each);

  /// The same, with room for `depth` packets; those that find it full leave the train, which may
  /// end up empty.
  Span pass_or_drop(Train& train, Duration each, Count depth);

 private:
  Instant free_at_;
};

}  // namespace wiretwin::sim
