#include "model/network/wire.h"

#include <algorithm>
#include <array>

namespace wiretwin {
namespace {

constexpr Bytes kEthernetHeader{14};
constexpr Bytes kPreambleChecksumAndGap{24};
constexpr Bytes kSmallestFrame{60};
constexpr Bytes kIpHeader{20};
constexpr Bytes kUdpHeader{8};
constexpr Bytes kTcpHeader{32};  // With timestamps.
constexpr Bytes kRoceHeaderAndChecksum{16};
constexpr Bytes kRoceWriteHeader{16};
constexpr Bytes kRoceAckHeader{4};
constexpr Bytes kInfinibandFraming{12};  // The local route header, link checksum and delimiters.
constexpr Bytes kRoceFraming = kPreambleChecksumAndGap + kEthernetHeader + kIpHeader + kUdpHeader;

Bytes on_wire(Bytes frame) { return std::max(frame, kSmallestFrame) + kPreambleChecksumAndGap; }

/// `data` in frames that each hold `headers` and at most `most` of it.
Packets framed(Bytes data, Bytes most, Bytes headers) {
  const Count count = pieces(data, most);
  const Bytes last = data - most * (count - 1);
  return {count, on_wire(headers + most) * (count - 1) + on_wire(headers + last),
          data + headers * count};
}

Bytes round_up(Bytes size, Bytes multiple) { return multiple * pieces(size, multiple); }

}  // namespace

Bytes largest_dpdk_payload(Bytes mtu) { return mtu + kEthernetHeader - kDpdkHeaders; }

Packets dpdk_packet(Bytes payload) { return framed(payload, payload, kDpdkHeaders); }

Bytes roce_mtu(Bytes mtu) { return rdma_mtu(mtu, LinkLayer::ethernet); }

Bytes rdma_mtu(Bytes mtu, LinkLayer layer) {
  const Bytes room = layer == LinkLayer::infiniband
                         ? mtu
                         : mtu - kIpHeader - kUdpHeader - kRoceHeaderAndChecksum - kRoceWriteHeader;
  Bytes size{4096};
  while (size > Bytes{256} && size > room) {
    size = size / 2;
  }
  return size;
}

Bytes rdma_control_packet(Bytes on_ethernet, LinkLayer layer) {
  return layer == LinkLayer::infiniband ? on_ethernet - kRoceFraming + kInfinibandFraming
                                        : on_ethernet;
}

Packets roce_packets(Bytes message, Bytes offset, Bytes size, Bytes mtu, RoceOp op,
                     LinkLayer layer) {
  Packets packets = framed(round_up(size, Bytes{4}), rdma_mtu(mtu, layer),
                           kEthernetHeader + kIpHeader + kUdpHeader + kRoceHeaderAndChecksum);
  if (layer == LinkLayer::infiniband) {
    packets.wire =
        round_up(size, Bytes{4}) + (kInfinibandFraming + kRoceHeaderAndChecksum) * packets.count;
  }
  packets.dma = size;
  const bool first = offset == Bytes{};
  const bool last = offset + size == message;
  if (op == RoceOp::write && first) {
    packets.wire += kRoceWriteHeader;
  }
  // A read's first and last responses each carry an acknowledgement.
  if (op == RoceOp::read && (first || last)) {
    packets.wire += kRoceAckHeader * (first && last && packets.count > 1 ? 2 : 1);
  }
  return packets;
}

Duration encodable_rnr_timer(Duration wanted) {
  constexpr auto kMicroseconds = std::to_array<Count>(
      {10,    20,    30,    40,    60,     80,     120,    160,    240,    320,   480,
       640,   960,   1280,  1920,  2560,   3840,   5120,   7680,   10240,  15360, 20480,
       30720, 40960, 61440, 81920, 122880, 163840, 245760, 327680, 491520, 655360});
  const Count least = std::chrono::ceil<std::chrono::microseconds>(wanted).count();
  return std::chrono::microseconds(
      *std::ranges::lower_bound(kMicroseconds, std::min(least, kMicroseconds.back())));
}

Bytes tcp_segment_size(Bytes mtu) { return mtu - kIpHeader - kTcpHeader; }

Packets tcp_packets(Bytes data, Bytes mtu) {
  return framed(data, tcp_segment_size(mtu), kEthernetHeader + kIpHeader + kTcpHeader);
}

Packets udp_packets(Bytes payload, Bytes mtu) {
  const Bytes data = payload + kUdpHeader;
  const Bytes room = mtu - kIpHeader;
  // Fragment offsets count in eights.
  return framed(data, data <= room ? room : room - room % Bytes{8}, kEthernetHeader + kIpHeader);
}

Count offload_group(Bytes payload, Count batch, Bytes mtu) {
  return udp_packets(payload, mtu).count > 1
             ? 1
             : std::min({batch, kMostOffloadedDatagrams, kLargestDatagram / payload});
}

Bytes counted_bytes(const Cell& cell) {
  return cell.transport == Transport::dpdk ? cell.payload + kDpdkHeaders : cell.payload;
}

Count flows_of(const Cell& cell) {
  return cell.transport == Transport::dpdk ? std::max(cell.pairs, cell.rails) : cell.pairs;
}

}  // namespace wiretwin
