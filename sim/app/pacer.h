// Says when a leg's sender may send: by its rate, its bursts, its size and its turn.
#pragma once

#include <optional>

#include "model/scenario/timing.h"
#include "sim/app/leg.h"
#include "sim/core/timer.h"

namespace wiretwin::sim {

class Stream;

/// One of the threads that send a leg's messages.
struct Sending {
  Rate line;  ///< Of the leg's first cable.
  Count batch = 1;
  Count queue = 0;
  Count queues = 1;
};

class Pacer : Pinned {
 public:
  /// `wake` is called when a sender that was refused may go on.
  Pacer(const Stream& stream, const Leg& leg, const Sending& sending, Callback wake);

  /// How many of `wanted` messages may go now. They count as sent.
  Count take(Count wanted) { return is_free_ || wanted == 0 ? wanted : take_limited(wanted); }

  /// 0 is unpaced.
  Rate rate() const { return rate_; }
  /// Whether no more are due for a while, so that a batch must not wait to fill.
  bool has_paused() const { return left_ == 0 || (timetable_ && timetable_->has_finished_burst()); }
  /// When a sensor's message, taken now, was due. Those of a pulse age while the port is paused.
  Instant born() const { return born_; }
  bool is_idle() const { return !timer_.has_events(); }

  /// In a rally, one more message may go.
  void give_turn();

 private:
  Count take_limited(Count wanted);

  World& world_;
  const Leg& leg_;
  Timer timer_;
  Rate rate_;
  std::optional<Timetable> timetable_;
  Gauge* gauge_ = nullptr;
  Instant origin_;
  Instant until_;
  Count left_;
  bool has_turn_;
  bool has_pulses_;
  bool is_free_ = false;
  Instant born_;
  RareWait turn_wait_{Stage::latency};
};

/// Ping-pong on one connection: its two legs take turns. A RoCE read has only the first.
class Rally : Pinned {
 public:
  Rally(World& world, Meter& meter);

  void join(Pacer& pacer, bool is_forward) { (is_forward ? ping_ : pong_) = &pacer; }
  void on_ping() { began_ = world_.now(); }
  void on_delivered(bool is_forward);
  void on_lost() { timer_.set(std::max(world_.now(), began_ + kPingPatience)); }
  bool is_idle() const { return !timer_.has_events(); }

 private:
  void ping_again() { ping_->give_turn(); }

  World& world_;
  Meter& meter_;
  Timer timer_;
  Pacer* ping_ = nullptr;
  Pacer* pong_ = nullptr;
  Instant began_;
};

}  // namespace wiretwin::sim
