#include "model/network/ceilings.h"

#include <map>
#include <numeric>

#include "model/network/pcie.h"
#include "model/network/topology.h"
#include "model/network/wire.h"
#include "model/scenario/unlike_hosts.h"
#include "model/workload/collective.h"

namespace wiretwin {
namespace {

constexpr Rate kNoLimit = Rate::gbps(1e9);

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

/// The most that the cell's pattern, or its one flow, carries if each host sends and receives that
/// much.
Rate carried(const Cell& cell, const std::vector<Rate>& by_host) {
  const auto of_flow = [&](const PatternFlow& flow) {
    return std::min(by_host[static_cast<std::size_t>(flow.from)],
                    by_host[static_cast<std::size_t>(flow.to)]);
  };
  if (cell.flow > 0) {
    return of_flow(pattern_flow(cell, cell.flow - 1));
  }
  Rate sum;
  if (cell.pattern != Pattern::all_to_all) {
    for (const PatternFlow& flow : pattern_flows(cell)) {
      sum = sum + of_flow(flow);
    }
    const bool has_hub = cell.pattern == Pattern::incast || cell.pattern == Pattern::one_to_many;
    return has_hub ? std::min(sum, by_host.front()) : sum;
  }
  const Rate all = std::accumulate(by_host.begin(), by_host.end(), Rate{});
  for (const Rate own : by_host) {
    sum = sum + std::min(own, Rate::gbps(all.in_gbps() - own.in_gbps()));
  }
  // Here both directions share every cable.
  return sum / static_cast<double>(cell.directions());
}

Topology at_its_fastest(Topology topology) {
  for (const Topology::Event& event : topology.events) {
    Rate& rate = topology.cables[static_cast<std::size_t>(event.cable)].rate;
    rate = std::max(rate, event.rate);
  }
  return topology;
}

/// The sum of each host's cables.
std::vector<Rate> cabled_rates(const Cell& cell) {
  const Count per_host = cell.is_collective() ? cell.ranks / cell.hosts : 1;
  const Topology topology = at_its_fastest(topology_of(cell, cell.hosts * per_host));
  std::vector<Rate> rates(static_cast<std::size_t>(cell.hosts));
  for (Count link = 0; link < topology.links(); ++link) {
    if (const Count node = topology.source_of(link); !topology.is_switch(node)) {
      Rate& rate = rates[static_cast<std::size_t>(node / per_host)];
      rate = rate + topology.cable_of(link).rate;
    }
  }
  return rates;
}

/// How many cables lie between `start` and each node. A host with one cable counts as part of the
/// node at its other end, so that the cuts between levels hold only the cables further in.
std::vector<std::size_t> levels_from(const Topology& topology, Count start) {
  std::vector<std::vector<std::size_t>> onward(topology.names.size());
  for (Count link = 0; link < topology.links(); ++link) {
    onward[static_cast<std::size_t>(topology.source_of(link))].push_back(
        static_cast<std::size_t>(topology.target_of(link)));
  }
  const auto is_stub = [&](std::size_t node) {
    return !topology.is_switch(static_cast<Count>(node)) && onward[node].size() == 1;
  };
  std::vector<std::size_t> levels(onward.size(), onward.size());
  std::vector<std::size_t> reached{static_cast<std::size_t>(start)};
  levels[reached.front()] = 0;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const std::size_t node = reached[next];
    for (const std::size_t further : onward[node]) {
      if (levels[further] == onward.size()) {
        levels[further] = levels[node] + (is_stub(node) || is_stub(further) ? 0 : 1);
        reached.push_back(further);
      }
    }
  }
  return levels;
}

/// What the cables between a file's switches leave of `carried`. However a flow is routed, it
/// crosses each cut between the levels of its two hosts.
Rate carried_between_switches(const Cell& cell, const std::vector<Rate>& by_host) {
  if (!cell.topology_file || (cell.pattern == Pattern::all_to_all && cell.flow == 0)) {
    return kNoLimit;
  }
  const Topology topology = at_its_fastest(topology_of(cell, cell.hosts));
  const std::vector<PatternFlow> flows =
      cell.flow > 0 ? std::vector{pattern_flow(cell, cell.flow - 1)} : pattern_flows(cell);
  const auto at = [](const auto& list, Count index) {
    return list[static_cast<std::size_t>(index)];
  };
  Rate least = kNoLimit;
  for (const bool is_outward : {true, false}) {
    const auto levels = levels_from(topology, is_outward ? flows.front().from : flows.front().to);
    std::map<std::size_t, Rate> cuts;
    for (const Topology::Cable& cable : topology.cables) {
      if (at(levels, cable.a) != at(levels, cable.b)) {
        Rate& cut = cuts[std::min(at(levels, cable.a), at(levels, cable.b))];
        cut = cut + cable.rate;
      }
    }
    for (const auto& [level, cut] : cuts) {
      Rate most = cut;
      for (const PatternFlow& flow : flows) {
        const bool crosses = (at(levels, flow.from) <= level) == is_outward &&
                             (at(levels, flow.to) <= level) != is_outward;
        most = most + (crosses ? Rate{} : std::min(at(by_host, flow.from), at(by_host, flow.to)));
      }
      least = std::min(least, most);
    }
  }
  return least;
}

/// A time that is a mean over ranks counts those that end early: the first of a chain, which leave
/// their data in the next one's buffers, and those of a sendrecv whose neighbours share their host.
double awaited_share(const Setup& setup) {
  const Cell& cell = setup.cell;
  const CollectiveProfile& profile = setup.software.collective;
  if (profile.timed_calls == 0 ||
      (!is_rooted(cell.collective) && cell.collective != Collective::sendrecv)) {
    return 1;
  }
  const auto ranks = static_cast<double>(cell.ranks);
  const double buffered = (profile.slice * (2 * profile.window * cell.channels)).bits();
  const double lead =
      buffered * (ranks - 1) / 2 / (cell.payload.bits() * static_cast<double>(profile.timed_calls));
  return std::max(1 - lead, 1 / ranks);
}

/// As size over time. It takes the best schedule, and only what must cross between hosts.
Ceilings collective_ceilings(const Setup& setup) {
  const Cell& cell = setup.cell;
  if (cell.hosts == 1) {
    return {kNoLimit, kNoLimit};
  }
  std::vector<double> cabled;
  std::ranges::transform(cabled_rates(cell), std::back_inserter(cabled), &Rate::in_gbps);
  const Count per_host = cell.ranks / cell.hosts;
  // An all-reduce can spare its slowest host all but one copy each way.
  const double usual =
      bus_factor(cell.collective, cell.hosts) * awaited_share(setup) *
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
          .pcie = cell.descriptions
                      ? kNoLimit
                      : link.raw_rate() * (counted.bits() / written.bits() *
                                           static_cast<double>(cell.rails * per_host) / usual)};
}

}  // namespace

Rate carried_by(Rate cable, const Cell& cell, LinkLayer layer) {
  const auto [counted, packets] = best_case(cell, layer);
  return cable * (counted.bits() / packets.wire.bits());
}

Ceilings ceilings_of(const Setup& setup) {
  const Cell& cell = setup.cell;
  if (cell.is_collective()) {
    return collective_ceilings(setup);
  }
  if (cell.has_traffic_file()) {
    const std::vector<Rate> rates = cabled_rates(cell);
    return {.wire = std::accumulate(rates.begin(), rates.end(), Rate{}), .pcie = kNoLimit};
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
  const double wire_share = counted.bits() / packets.wire.bits();
  const Rate pcie = link.raw_rate() * (counted.bits() / written.bits() * rails);
  if (!cell.has_fabric()) {
    return {.wire = cell.link * wire_share, .pcie = pcie};
  }
  // Other platforms' slots are left out.
  std::vector<Rate> slots;
  for (const std::string& platform : host_platforms(cell)) {
    slots.push_back(platform == cell.platform ? pcie : kNoLimit);
  }
  const std::vector<Rate> cables = cabled_rates(cell);
  return {
      .wire = std::min(carried(cell, cables), carried_between_switches(cell, cables)) * wire_share,
      .pcie = carried(cell, slots)};
}

}  // namespace wiretwin
