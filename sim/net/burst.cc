#include "sim/net/burst.h"

#include <algorithm>

namespace wiretwin::sim {

Burst& BurstPool::split(Burst& whole) {
  const Count left = whole.train.size() - whole.split_off;
  Burst& packet = take(*whole.path);
  packet.train.reset(whole.train.time_of(whole.split_off++));
  packet.header = whole.header;
  packet.header.size = std::min(whole.header.size, whole.header.packet_size);
  packet.hop = whole.hop;
  whole.wire_each = whole.split_off == 1 ? whole.wire / left : whole.wire_each;
  packet.wire = left == 1 ? whole.wire : whole.wire_each;
  packet.marked = std::min<Count>(whole.marked, 1);
  packet.kind = whole.kind;
  packet.is_ecn_capable = whole.is_ecn_capable;
  packet.has_tail = left == 1;
  packet.write_time = whole.write_time;
  packet.refill_time = whole.refill_time;
  packet.delay = whole.delay;

  ++whole.header.number;
  whole.header.offset += packet.header.size;
  whole.header.size -= packet.header.size;
  whole.wire -= packet.wire;
  whole.marked -= packet.marked;
  return packet;
}

}  // namespace wiretwin::sim
