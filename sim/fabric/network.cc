#include "sim/fabric/network.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "model/network/wire.h"

namespace wiretwin::sim::fabric {
namespace {

constexpr Count kMostHosts = 1024;
constexpr Count kMostConnections = 4096;

std::size_t at(Count index) { return static_cast<std::size_t>(index); }

}  // namespace

struct Network::Wiring {
  Count from = 0;
  Count to = 0;
  FlowEnds* flow = nullptr;
  std::vector<Count> route;
};

Counts Ledger::total() const {
  return std::accumulate(connections.begin(), connections.end(), Counts{});
}

std::string excess_of(const Cell& cell) {
  if (cell.hosts > kMostHosts) {
    return fmt::format("a simulated stream joins at most {} hosts", kMostHosts);
  }
  Count connections = 0;
  for (Count flow = 0; flow < pattern_size(cell); ++flow) {
    connections += pattern_flow(cell, flow).connections * cell.directions();
  }
  return connections > kMostConnections
             ? fmt::format("that makes {} connections, and the simulator's limit is {}",
                           connections, kMostConnections)
             : "";
}

Network::Network(const Setup& setup, Fidelity fidelity)
    : setup_(setup),
      stream_(setup),
      topology_(topology_of(setup.cell, setup.cell.hosts)),
      world_(fidelity, static_cast<std::uint64_t>(setup.cell.seed + (setup.rep << 32))),
      switches_(topology_.names.size(), Switch(setup.platform.switches, stream_)) {
  connect(plan_connections());
}

std::vector<Network::Wiring> Network::plan_connections() {
  const Cell& cell = setup_.cell;
  Router router(topology_);
  std::vector<Wiring> wirings;
  const auto add = [&](Count from, Count to) {
    // A connection's source port is drawn at random, and ECMP hashes it.
    const std::span<const Count> route = router.route(from, to, world_.random()());
    flows_.back().connections.push_back(wirings.size());
    wirings.push_back({from, to, &flows_.back(), {route.begin(), route.end()}});
  };
  for (Count index = 0; index < pattern_size(cell); ++index) {
    const PatternFlow hosts = pattern_flow(cell, index);
    flows_.push_back({.hosts = hosts});
    for (Count i = 0; i < hosts.connections; ++i) {
      add(hosts.from, hosts.to);
      if (cell.direction == Direction::both) {
        add(hosts.to, hosts.from);
      }
    }
  }
  return wirings;
}

/// What the route adds to the time that the packet takes between two NICs on one cable.
Duration Network::idle_time(const std::vector<Count>& route, Bytes packet) const {
  const SwitchSpec& spec = setup_.platform.switches;
  Duration time = spec.cable_delay;
  for (const Count link : std::span(route).subspan(1)) {
    time += spec.latency + topology_.cable_of(link).rate.time_for(packet) + spec.cable_delay;
  }
  return time;
}

void Network::connect(const std::vector<Wiring>& wirings) {
  std::vector<HostRole> roles(at(topology_.hosts));
  Rate fastest;
  Duration shortest = Duration::max();
  for (const auto& [from, to, flow, route] : wirings) {
    ++roles[at(from)].sending;
    ++roles[at(to)].receiving;
    fastest = std::max(
        {fastest, topology_.cable_of(route.front()).rate, topology_.cable_of(route.back()).rate});
    shortest = std::min(shortest, idle_time(route, stream_.wire / stream_.group));
    for (const Count number : route) {
      const auto entry = links_.try_emplace(
          number, world_, stream_, topology_.cable_of(number).rate,
          switches_[at(topology_.source_of(number))], switches_[at(topology_.target_of(number))]);
      numbers_[&entry.first->second] = number;
    }
  }
  Hosts& hosts = hosts_.emplace(setup_, stream_, std::ssize(wirings) / setup_.cell.directions(),
                                fastest, shortest);
  for (const auto& [from, to, flow, route] : wirings) {
    Path path{.ack_delay = idle_time(route, kRoceAck) + setup_.platform.nic.latency,
              .sender = &rail(from, true, hosts.sender(roles[at(from)])),
              .receiver = &rail(to, false, hosts.receiver(roles[at(to)]))};
    for (const Count number : route) {
      path.links.push_back(&links_.at(number));
      if (const auto back = links_.find(number ^ 1); back != links_.end()) {
        path.ack_links.push_back(&back->second);
      }
    }
    connections_.emplace_back(world_, setup_, stream_, std::move(path), flow->latencies);
  }
}

/// A host's connections take its rails in turn.
RailQueue& Network::rail(Count host, bool sends, const HostSide& side) {
  const Count lane = rail_turns_[{host, sends}]++ % setup_.cell.rails;
  const Duration each = slowest(side.rail);
  return rails_[{host, sends, lane}] = {
             .side = &side,
             .packet_time = each,
             .buffer_time = scaled(each, stream_.packets_in(setup_.platform.nic.buffer))};
}

std::string Network::name_of(const FabricLink& link) const {
  return fmt::format("{} to {}", topology_.names[at(topology_.source_of(number_of(link)))],
                     topology_.names[at(topology_.target_of(number_of(link)))]);
}

Ledger Network::ledger() const {
  Ledger ledger;
  std::ranges::transform(connections_, std::back_inserter(ledger.connections), &Connection::counts);
  for (const auto& [number, link] : links_) {
    ledger.links[&link] = link.counts();
  }
  return ledger;
}

Count Network::packets_on_their_way() const {
  Count packets = 0;
  for (const auto& [number, link] : links_) {
    packets += link.queue().size() + link.wire().size();
  }
  for (const Connection& connection : connections_) {
    packets += connection.unfinished();
  }
  return packets;
}

std::vector<const FabricLink*> Network::deadlocked_links() const {
  // A pause can end only when a packet that came by that link leaves the switch.
  std::set<const FabricLink*> stuck;
  std::vector<const FabricLink*> moving;
  for (const auto& [number, link] : links_) {
    if (link.is_paused() && link.wire().empty()) {
      stuck.insert(&link);
    } else {
      moving.push_back(&link);
    }
  }
  while (!moving.empty() && !stuck.empty()) {
    const Fifo<Packet>& queue = moving.back()->queue();
    moving.pop_back();
    for (Count i = 0; i < queue.size(); ++i) {
      if (const FabricLink* const ingress = *(queue[i].hop - 1); stuck.erase(ingress) > 0) {
        moving.push_back(ingress);
      }
    }
  }
  std::vector<const FabricLink*> links(stuck.begin(), stuck.end());
  std::ranges::sort(links, {}, [&](const FabricLink* link) { return number_of(*link); });
  return links;
}

}  // namespace wiretwin::sim::fabric
