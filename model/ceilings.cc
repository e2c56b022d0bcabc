#include "model/ceilings.h"

#include "model/pcie.h"
#include "model/wire.h"

namespace wiretwin {
namespace {

struct BestCase {
  Bytes counted;
  Packets packets;
};

BestCase best_case(const Cell& cell) {
  switch (cell.transport) {
    case Transport::dpdk:
      return {counted_bytes(cell), dpdk_packet(cell.payload)};
    case Transport::roce:
      return {cell.payload,
              roce_packets(cell.payload, Bytes{}, cell.payload, cell.mtu, cell.roce_op)};
    case Transport::udp:
      return {cell.payload, udp_packets(cell.payload, cell.mtu)};
    case Transport::tcp:
      break;
  }
  // TCP may merge sends of any size into a long run of full segments.
  const Bytes run = tcp_segment_size(cell.mtu) * 4096;
  return {run, tcp_packets(run, cell.mtu)};
}

}  // namespace

Ceilings ceilings_of(const Setup& setup) {
  const Cell& cell = setup.cell;
  const auto [counted, packets] = best_case(cell);
  const PcieLink link(setup);
  // The fewest writes that could carry it: as if packet boundaries never split one.
  const Bytes written = link.writes({.count = 1, .dma = packets.dma});
  auto rails = static_cast<double>(cell.rails);
  if (cell.hosts == 1 && cell.direction == Direction::both) {
    // Both directions are written into the same machine.
    rails = std::min(rails, static_cast<double>(setup.platform.pcie.rails) / 2);
  }
  return {.wire = cell.link * (counted.bits() / packets.wire.bits()),
          .pcie = link.raw_rate() * (counted.bits() / written.bits() * rails)};
}

}  // namespace wiretwin
