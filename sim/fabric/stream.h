// How a cell's traffic looks to a fabric: packets of one size, and what happens if one is lost.
#pragma once

#include "model/scenario/setup.h"

namespace wiretwin::sim::fabric {

struct Stream {
  explicit Stream(const Setup& setup);

  /// Every packet has the mean size of its message's. Rounds up, so that no link runs fast.
  Duration time_on(Rate link) const {
    return Duration{ceil_div(link.time_for(wire).count() + 1, group)};
  }
  double packets_in(Bytes buffer) const {
    return buffer.bits() / wire.bits() * static_cast<double>(group);
  }

  Count group = 1;           ///< The packets of a message, or one TCP segment.
  Bytes wire;                ///< Of such a group.
  double messages_each = 0;  ///< What one packet carries.
  Count send_queue = 1;      ///< Packets that the sending application may be ahead.
  Count receive_queue = 1;   ///< DPDK packets or datagrams that may wait for the receiving one.
  Count window = 0;          ///< Packets that may be unacknowledged.
  Count ack_interval = 1;    ///< In packets.
  Bytes ack;                 ///< On the wire.
  bool is_reliable = false;  ///< RoCE and TCP.
  bool is_lossless = false;  ///< Whether the switches pause rather than drop.
  bool uses_dcqcn = false;
  bool may_time_out = false;
};

}  // namespace wiretwin::sim::fabric
