// One direction of one of a stream's connections, and what becomes of its messages.
#pragma once

#include "sim/nic/flow.h"
#include "sim/nic/net_device.h"

namespace wiretwin::sim {

class Rally;

/// The messages that a stream of some size has yet to deliver or lose.
struct Countdown {
  Count left = 0;
  Bytes message;  ///< As `gbps` counts it.
  Callback on_finished;
};

struct Leg {
  Host& sender() const { return ends.from.device().host(); }
  Host& receiver() const { return ends.to.device().host(); }
  Meter& meter() const { return ends.meter; }

  void count_offered(Count messages) const;
  /// `where` is one of the `dropped_at` tallies.
  void count_dropped(Tally where, Count messages) const;
  /// Messages sent at `born` reach the application now.
  void deliver(Instant born, Count messages) const;
  /// The two halves of `deliver`, for packets that each have their own time.
  void record_latencies(Instant born, const Train& train) const;
  void count_delivered(Count messages) const;

  FlowEnds ends;
  bool is_forward = true;
  /// The connection's place among those of each of its ports.
  Count sender_turn = 0;
  Count receiver_turn = 0;
  Count sharing = 1;  ///< How many of the stream's legs leave by its port.
  Instant origin;     ///< When it begins to send.
  Count quota = 0;    ///< Its messages, if there is a countdown.
  Countdown* countdown = nullptr;
  Rally* rally = nullptr;
};

}  // namespace wiretwin::sim
