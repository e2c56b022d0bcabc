// How many bytes each transport puts on a cable.
#pragma once

#include "model/base/units.h"
#include "model/scenario/cell.h"

namespace wiretwin {

/// What precedes a `dpdk` payload: the Ethernet, IP and UDP headers, padded.
inline constexpr Bytes kDpdkHeaders{64};
inline constexpr Bytes kLargestDatagram{65507};
inline constexpr Bytes kLoopbackMtu = kibibytes(64);
/// How many datagrams Linux lets pass its stack as one.
inline constexpr Count kMostOffloadedDatagrams = 64;
/// Acknowledgements and a RoCE read's request, as they occupy an Ethernet cable.
inline constexpr Bytes kRoceAck{86};
inline constexpr Bytes kRoceReadRequest{98};
inline constexpr Bytes kTcpAck{90};

/// Some data, cut into packets.
struct Packets {
  Count count = 0;
  Bytes wire;  ///< With preamble, headers, checksum and gap.
  Bytes dma;   ///< What moves between the NIC and memory; RoCE's headers stay in the NIC.

  friend bool operator==(const Packets&, const Packets&) = default;
  friend Packets operator*(Packets packets, Count times) {
    return {packets.count * times, packets.wire * times, packets.dma * times};
  }
};

Bytes largest_dpdk_payload(Bytes mtu);
Packets dpdk_packet(Bytes payload);

/// The largest of 256 to 4096 that fits the interface MTU.
Bytes roce_mtu(Bytes mtu);
/// The same on Ethernet. InfiniBand's MTU counts no headers.
Bytes rdma_mtu(Bytes mtu, LinkLayer layer);
/// What a packet with no data takes of that layer's cable, given what it takes of Ethernet's.
Bytes rdma_control_packet(Bytes on_ethernet, LinkLayer layer);
/// The `size` bytes at `offset` of a `message`; `offset` is a multiple of the RoCE MTU.
Packets roce_packets(Bytes message, Bytes offset, Bytes size, Bytes mtu, RoceOp op,
                     LinkLayer layer = LinkLayer::ethernet);
/// The shortest receiver-not-ready wait that a NIC can encode and that is at least `wanted`.
Duration encodable_rnr_timer(Duration wanted);

Bytes tcp_segment_size(Bytes mtu);
Packets tcp_packets(Bytes data, Bytes mtu);

/// One datagram, in fragments if it exceeds the MTU.
Packets udp_packets(Bytes payload, Bytes mtu);

/// How many datagrams of a batch pass the kernel as one segment: 1 if they need fragments.
Count offload_group(Bytes payload, Count batch, Bytes mtu);

/// The bytes of one packet or message that `gbps` and `target_gbps` count.
Bytes counted_bytes(const Cell& cell);

/// The most that a cable of that rate carries of the cell's stream, as `gbps` counts it.
Rate carried_by(Rate cable, const Cell& cell, LinkLayer layer = LinkLayer::ethernet);

/// Connections, queue pairs or DPDK pipelines in one direction.
Count flows_of(const Cell& cell);

}  // namespace wiretwin
