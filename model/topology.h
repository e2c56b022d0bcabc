// How hosts and switches are cabled, and which way a flow goes.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/cell.h"
#include "model/units.h"

namespace wiretwin {

struct Topology {
  /// Carries both directions. Link `2 * i` leads from cable `i`'s `a` to its `b`, and the next
  /// link back.
  struct Cable {
    Count a = 0;
    Count b = 0;
    Rate rate;  ///< In a file, zero stands for the cell's `link_gbps`.
  };

  Count links() const { return 2 * std::ssize(cables); }
  const Cable& cable_of(Count link) const { return cables[static_cast<std::size_t>(link / 2)]; }
  Count source_of(Count link) const { return link % 2 == 0 ? cable_of(link).a : cable_of(link).b; }
  Count target_of(Count link) const { return source_of(link ^ 1); }
  bool is_switch(Count node) const { return node >= hosts; }

  Count hosts = 0;                 ///< The first nodes are the hosts' NICs, and the rest switches.
  std::vector<std::string> names;  ///< Of every node.
  std::vector<Cable> cables;
};

/// The resolved cell's cabling for that many NICs, with every rate filled in. A stream has one NIC
/// for each host, and a collective one for each rank.
Topology topology_of(const Cell& cell, Count nics);

/// Finds shortest paths. Where several tie, a hash of the flow picks one at each hop (ECMP).
class Router {
 public:
  /// The topology must outlive it.
  explicit Router(const Topology& topology);

  /// The links from one host to another, valid until the next call. `flow` tells the connections
  /// between the same two hosts apart.
  std::span<const Count> route(Count from, Count to, std::uint64_t flow);

 private:
  const Topology& topology_;
};

}  // namespace wiretwin
