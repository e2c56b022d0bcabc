#include "sim/fabric/stream.h"

#include <algorithm>

#include "model/network/wire.h"
#include "sim/devices/flow.h"

namespace wiretwin::sim::fabric {
namespace {

Packets group_of(const Setup& setup) {
  const Cell& cell = setup.cell;
  switch (cell.transport) {
    case Transport::dpdk:
      return dpdk_packet(cell.payload);
    case Transport::roce:
      return roce_packets(cell.payload, Bytes{}, cell.payload, cell.mtu, cell.roce_op,
                          setup.platform.nic.layer);
    case Transport::udp:
      return udp_packets(cell.payload, cell.mtu);
    case Transport::tcp:
      break;
  }
  return tcp_packets(tcp_segment_size(cell.mtu), cell.mtu);
}

}  // namespace

Stream::Stream(const Setup& setup)
    : group(group_of(setup).count),
      wire(group_of(setup).wire),
      messages_each(1 / static_cast<double>(group)),
      is_lossless(setup.cell.pfc) {
  const Cell& cell = setup.cell;
  const NicSpec& nic = setup.platform.nic;
  const auto burst_of = [&](Bytes packet) {
    return std::clamp<Count>(kLargestBurst / packet, 1, nic.burst_packets);
  };
  switch (cell.transport) {
    case Transport::dpdk:
      send_queue = cell.tx_depth * cell.tx_queues;
      receive_queue = cell.rx_depth * cell.rx_queues;
      break;
    case Transport::udp: {
      const Bytes charged = group_of(setup).dma + setup.software.udp.buffer_overhead * group;
      send_queue = pieces(setup.software.udp.send_buffer, charged) * group;
      receive_queue = pieces(cell.socket_buffer, charged);
      break;
    }
    case Transport::roce:
      send_queue = cell.tx_depth * group;
      window = cell.roce_op == RoceOp::read ? std::min(send_queue, nic.outstanding_reads * group)
                                            : send_queue;
      ack_interval = std::min(group, burst_of(roce_mtu(cell.mtu)));
      ack = cell.roce_op == RoceOp::read ? Bytes{} : kRoceAck;
      is_reliable = may_time_out = true;
      uses_dcqcn = cell.ecn;
      break;
    case Transport::tcp: {
      const Bytes segment = tcp_segment_size(cell.mtu);
      messages_each = segment.bits() / cell.payload.bits();
      send_queue = pieces(cell.socket_buffer, segment);
      // The kernel keeps half of the buffer for its own bookkeeping.
      window = pieces(cell.socket_buffer / 2, segment);
      ack_interval = std::min(ceil_div(window, 2), burst_of(segment));
      ack = kTcpAck;
      is_reliable = is_lossless = true;
      break;
    }
  }
}

}  // namespace wiretwin::sim::fabric
