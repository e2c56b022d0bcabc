// Holds a reliable sender to what its congestion control allows.
#pragma once

#include <memory>
#include <utility>

#include "sim/congestion_control.h"
#include "sim/core/meter.h"
#include "sim/core/timer.h"
#include "sim/nic/flow.h"

namespace wiretwin::sim {

class SendGate : Pinned {
 public:
  /// `on_open` is called when a sender that its rate held back may go on.
  SendGate(World& world, Meter& meter, ConnectionInfo connection, Callback on_open)
      : world_(world), meter_(meter), connection_(connection), timer_(world, on_open) {}

  const ConnectionInfo& connection() const { return connection_; }
  /// Null until it is given one; the gate is then always open.
  CongestionControl* control() const { return control_.get(); }
  void set_control(std::unique_ptr<CongestionControl> control) { control_ = std::move(control); }
  bool has_events() const { return timer_.has_events(); }

  /// How much of `wanted` may go now: all, whole packets, or none.
  Bytes allow(Bytes wanted, Bytes in_flight) {
    return control_ ? allow_controlled(wanted, in_flight) : wanted;
  }
  /// What it last allowed goes as these packets, which it paces.
  void send(Offer& offer);

 private:
  Bytes allow_controlled(Bytes wanted, Bytes in_flight);

  World& world_;
  Meter& meter_;
  ConnectionInfo connection_;
  std::unique_ptr<CongestionControl> control_;
  Timer timer_;
  Rate pace_;  ///< 0 unless it is below the line's rate.
  Instant opens_at_;
  RareWait rate_wait_{Stage::dcqcn};
  RareWait window_wait_{Stage::congestion_window};
};

}  // namespace wiretwin::sim
