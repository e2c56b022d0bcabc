#include "model/ceilings.h"

#include <numeric>

#include "model/collective.h"
#include "model/pcie.h"
#include "model/topology.h"
#include "model/wire.h"

namespace wiretwin {
namespace {

struct BestCase {
  Bytes counted;
  Packets packets;
};

BestCase best_case(const Cell& cell, LinkLayer layer) {
  switch (cell.transport) {
    case Transport::dpdk:
      return {counted_bytes(cell), dpdk_packet(cell.payload)};
    case Transport::roce:
      return {cell.payload,
              roce_packets(cell.payload, Bytes{}, cell.payload, cell.mtu, cell.roce_op, layer)};
    case Transport::udp:
      return {cell.payload, udp_packets(cell.payload, cell.mtu)};
    case Transport::tcp:
      break;
  }
  // TCP may merge sends of any size into a long run of full segments.
  const Bytes run = tcp_segment_size(cell.mtu) * 4096;
  return {run, tcp_packets(run, cell.mtu)};
}

/// As size over time. It takes the best schedule, and only what must cross between hosts.
Ceilings collective_ceilings(const Setup& setup) {
  const Cell& cell = setup.cell;
  if (cell.hosts == 1) {
    constexpr Rate kNoLimit = Rate::gbps(1e9);
    return {kNoLimit, kNoLimit};
  }
  const Topology topology = topology_of(cell, cell.ranks);
  std::vector<double> cabled(static_cast<std::size_t>(cell.hosts));
  const Count per_host = cell.ranks / cell.hosts;
  for (Count link = 0; link < topology.links(); ++link) {
    if (const Count nic = topology.source_of(link); !topology.is_switch(nic)) {
      cabled[static_cast<std::size_t>(nic / per_host)] += topology.cable_of(link).rate.in_gbps();
    }
  }
  // An all-reduce can spare its slowest host all but one copy each way.
  const double usual =
      bus_factor(cell.collective, cell.hosts) *
      static_cast<double>(cell.collective == Collective::all_to_all ? per_host : 1);
  const double least = cell.collective == Collective::all_reduce ? 1 : usual;
  const double mean = std::reduce(cabled.begin(), cabled.end()) / static_cast<double>(cell.hosts);

  Cell stream = cell;
  stream.payload = mebibytes(1);
  const auto [counted, packets] = best_case(stream, setup.platform.nic.layer);
  const PcieLink link(setup);
  const Bytes written = link.writes({.count = 1, .dma = packets.dma});
  return {.wire = Rate::gbps(std::min(mean / usual, std::ranges::min(cabled) / least)) *
                  (counted.bits() / packets.wire.bits()),
          .pcie = link.raw_rate() * (counted.bits() / written.bits() *
                                     static_cast<double>(cell.rails * per_host) / usual)};
}

}  // namespace

Ceilings ceilings_of(const Setup& setup) {
  const Cell& cell = setup.cell;
  if (cell.is_collective()) {
    return collective_ceilings(setup);
  }
  const auto [counted, packets] = best_case(cell, setup.platform.nic.layer);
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
