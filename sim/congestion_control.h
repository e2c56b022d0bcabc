// How a RoCE or TCP sender answers to the network. DCQCN and CUBIC are built in; a program may give
// a connection its own.
#pragma once

#include <functional>
#include <limits>
#include <memory>

#include "model/units.h"

namespace wiretwin::sim {

struct Acknowledgement {
  Instant time;
  Bytes acked;      ///< Data that is newly known to have arrived.
  Bytes marked;     ///< The part of it that a switch marked.
  Bytes in_flight;  ///< What was on its way before this came.
  Duration round_trip{};
  bool is_recovering = false;  ///< Whether the data left before the last `on_loss`.
};

/// A sender keeps to both the window and the rate. Times never go back.
class CongestionControl {
 public:
  virtual ~CongestionControl() = default;

  /// Whether switches may mark its packets, which they do only with `ecn`.
  virtual bool wants_marks() const { return false; }
  /// The most data on its way. One packet may always go.
  virtual Bytes window() const { return Bytes{std::numeric_limits<Count>::max()}; }
  /// The most that it puts on the cable, headers included; 0 is unpaced.
  virtual Rate rate(Instant /*now*/) { return {}; }

  virtual void on_sent(Instant /*now*/, Bytes /*on_wire*/) {}
  virtual void on_ack(const Acknowledgement& /*ack*/) {}
  /// RoCE's congestion notification packet.
  virtual void on_notification(Instant /*now*/) {}
  /// At most once in a round trip.
  virtual void on_loss(Instant /*now*/) {}
  virtual void on_timeout(Instant /*now*/) {}
};

struct ConnectionInfo {
  Rate line_rate;     ///< Of the sender's cable.
  Bytes packet_size;  ///< The data in a full packet.
};

/// Called once for each connection. An empty one stands for the transport's usual control.
using CongestionControlFactory =
    std::function<std::unique_ptr<CongestionControl>(const ConnectionInfo&)>;

}  // namespace wiretwin::sim
