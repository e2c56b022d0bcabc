#include "model/network/topology.h"

#include <fmt/format.h>

#include <algorithm>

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

Topology built_in_topology(const Cell& cell, Count nics) {
  Topology topology{.hosts = nics, .shape = shape_of(cell, nics)};
  add_nodes(topology, "host", nics);
  if (topology.shape == Topology::Shape::one_switch) {
    add_switches(topology, "switch", nics, 0);
  } else if (topology.shape == Topology::Shape::leaf_spine) {
    add_switches(topology, "leaf", cell.hosts_per_leaf, cell.spines);
  } else {
    add_ring(topology);
  }
  return topology;
}

}  // namespace

Topology topology_of(const Cell& cell, Count nics) {
  Topology topology = cell.topology_file ? *cell.topology_file : built_in_topology(cell, nics);
  for (Topology::Cable& cable : topology.cables) {
    if (cable.rate == Rate{}) {
      cable.rate = cell.link;
    }
  }
  return topology;
}

Count pattern_size(const Cell& cell) {
  if (cell.pattern == Pattern::pairs) {
    return std::max<Count>(1, cell.hosts / 2);
  }
  return (cell.pattern == Pattern::all_to_all ? cell.hosts : 1) * (cell.hosts - 1);
}

PatternFlow pattern_flow(const Cell& cell, Count index) {
  const Count flows = pattern_size(cell);
  const Count dealt = std::max<Count>(1, ceil_div(cell.pairs - index, flows));
  const Count connections = cell.transport == Transport::dpdk ? std::max(dealt, cell.rails) : dealt;
  switch (cell.pattern) {
    case Pattern::pairs:
      return {index, index + cell.hosts / 2, connections};
    case Pattern::incast:
      return {index + 1, 0, connections};
    case Pattern::one_to_many:
      return {0, index + 1, connections};
    case Pattern::all_to_all:
      break;
  }
  const Count from = index / (cell.hosts - 1);
  const Count other = index % (cell.hosts - 1);
  return {from, other < from ? other : other + 1, connections};
}

}  // namespace wiretwin
