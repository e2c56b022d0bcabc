#include "model/network/topology.h"

#include <fmt/format.h>

#include <algorithm>

#include <numeric>

#include "model/base/draws.h"
#include "model/traffic/traffic_hosts.h"

namespace wiretwin {
namespace {

void add_nodes(Topology& topology, std::string_view kind, Count count) {
  for (Count i = 0; i < count; ++i) {
    topology.names.push_back(fmt::format("{}{}", kind, i));
  }
}

void add_ring(Topology& topology) {
  const Count cables = topology.hosts > 2 ? topology.hosts : topology.hosts - 1;
  for (Count host = 0; host < cables; ++host) {
    topology.cables.push_back({host, (host + 1) % topology.hosts});
  }
}

/// The hosts' cables come first, then each leaf's to every spine.
void add_switches(Topology& topology, std::string_view kind, Count hosts_per_leaf, Count spines) {
  const Count hosts = topology.hosts;
  const Count leaves = ceil_div(hosts, hosts_per_leaf);
  topology.hosts_per_leaf = hosts_per_leaf;
  topology.spines = spines;
  add_nodes(topology, kind, leaves);
  add_nodes(topology, "spine", spines);
  for (Count host = 0; host < hosts; ++host) {
    topology.cables.push_back({host, hosts + host / hosts_per_leaf});
  }
  for (Count leaf = 0; leaf < leaves; ++leaf) {
    for (Count spine = 0; spine < spines; ++spine) {
      topology.cables.push_back({hosts + leaf, hosts + leaves + spine});
    }
  }
}

/// Three tiers of switches with as few ports as hold the hosts (Al-Fares, Loukissas and Vahdat,
/// 2008). Pods that no host needs are left out.
void add_fat_tree(Topology& topology) {
  const Count hosts = topology.hosts;
  Count half = 1;  // Of each switch's ports.
  while (2 * half * half * half < hosts) {
    ++half;
  }
  const Count per_tier = ceil_div(hosts, half * half) * half;
  add_nodes(topology, "edge", per_tier);
  add_nodes(topology, "aggregation", per_tier);
  add_nodes(topology, "core", half * half);
  for (Count host = 0; host < hosts; ++host) {
    topology.cables.push_back({host, hosts + host / half});
  }
  const Count aggregation = hosts + per_tier;
  for (Count i = 0; i < per_tier; ++i) {
    for (Count up = 0; up < half; ++up) {
      topology.cables.push_back({hosts + i, aggregation + i / half * half + up});
      topology.cables.push_back({aggregation + i, aggregation + per_tier + i % half * half + up});
    }
  }
}

/// Where each host sends. Shuffles are drawn until no host is left in its place.
std::vector<Count> random_permutation(const Cell& cell) {
  Draws draws(static_cast<std::uint64_t>(cell.seed));
  std::vector<Count> targets(static_cast<std::size_t>(cell.hosts));
  for (bool has_loop = true; has_loop;) {
    std::iota(targets.begin(), targets.end(), 0);
    has_loop = false;
    for (Count host = cell.hosts - 1; host >= 0 && !has_loop; --host) {
      Count& target = targets[static_cast<std::size_t>(host)];
      std::swap(target, targets[static_cast<std::size_t>(draws.below(host + 1))]);
      has_loop = target == host && cell.hosts > 1;
    }
  }
  return targets;
}

Count connections_of(const Cell& cell, Count flow) {
  const Count dealt = std::max<Count>(1, ceil_div(cell.pairs - flow, pattern_size(cell)));
  return cell.transport == Transport::dpdk ? std::max(dealt, cell.rails) : dealt;
}

Topology built_in_topology(const Cell& cell, Count nics) {
  Topology topology{.hosts = nics, .shape = shape_of(cell, nics)};
  add_nodes(topology, "host", nics);
  if (topology.shape == Topology::Shape::one_switch) {
    add_switches(topology, "switch", nics, 0);
  } else if (topology.shape == Topology::Shape::leaf_spine) {
    add_switches(topology, "leaf", cell.hosts_per_leaf, cell.spines);
  } else if (topology.shape == Topology::Shape::fat_tree) {
    add_fat_tree(topology);
  } else {
    add_ring(topology);
  }
  return topology;
}

}  // namespace

Topology topology_of(const Cell& cell, Count nics) {
  Topology topology = cell.topology_file ? *cell.topology_file : built_in_topology(cell, nics);
  const std::vector<bool> senders =
      cell.sender_link > Rate{} ? sending_hosts(cell) : std::vector<bool>{};
  const auto sends = [&](Count node) {
    return node < std::ssize(senders) && senders[static_cast<std::size_t>(node)];
  };
  for (Topology::Cable& cable : topology.cables) {
    if (cable.rate == Rate{}) {
      cable.rate = sends(cable.a) || sends(cable.b) ? cell.sender_link : cell.link;
    }
  }
  return topology;
}

Count pattern_size(const Cell& cell) {
  if (cell.pattern == Pattern::pairs) {
    return std::max<Count>(1, cell.hosts / 2);
  }
  if (cell.pattern == Pattern::permutation) {
    return cell.hosts;
  }
  return (cell.pattern == Pattern::all_to_all ? cell.hosts : 1) * (cell.hosts - 1);
}

PatternFlow pattern_flow(const Cell& cell, Count index) {
  const Count connections = connections_of(cell, index);
  switch (cell.pattern) {
    case Pattern::pairs:
      return {index, index + cell.hosts / 2, connections};
    case Pattern::incast:
      return {index + 1, 0, connections};
    case Pattern::one_to_many:
      return {0, index + 1, connections};
    case Pattern::permutation:
      return {index, random_permutation(cell)[static_cast<std::size_t>(index)], connections};
    case Pattern::all_to_all:
      break;
  }
  const Count from = index / (cell.hosts - 1);
  const Count other = index % (cell.hosts - 1);
  return {from, other < from ? other : other + 1, connections};
}

std::vector<PatternFlow> pattern_flows(const Cell& cell) {
  const std::vector<Count> targets =
      cell.pattern == Pattern::permutation ? random_permutation(cell) : std::vector<Count>{};
  std::vector<PatternFlow> flows;
  flows.reserve(static_cast<std::size_t>(pattern_size(cell)));
  for (Count i = 0; i < pattern_size(cell); ++i) {
    flows.push_back(targets.empty() ? pattern_flow(cell, i)
                                    : PatternFlow{i, targets[static_cast<std::size_t>(i)],
                                                  connections_of(cell, i)});
  }
  return flows;
}

std::vector<bool> sending_hosts(const Cell& cell) {
  if (cell.traffic_file) {
    return TrafficHosts(cell).senders();
  }
  std::vector<bool> senders(static_cast<std::size_t>(cell.hosts));
  if (cell.pattern != Pattern::all_to_all && cell.pattern != Pattern::permutation) {
    for (const PatternFlow& flow : pattern_flows(cell)) {
      senders[static_cast<std::size_t>(flow.from)] = true;
    }
  }
  return senders;
}

}  // namespace wiretwin
