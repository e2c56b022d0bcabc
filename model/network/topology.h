// How hosts and switches are cabled, and which way a flow goes.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/base/error.h"
#include "model/base/files.h"
#include "model/base/units.h"
#include "model/scenario/cell.h"

namespace wiretwin {

struct Topology {
  enum class Shape { direct, ring, one_switch, leaf_spine, file, fat_tree };

  /// Carries both directions. Link `2 * i` leads from cable `i`'s `a` to its `b`, and the next
  /// link back.
  struct Cable {
    Count a = 0;
    Count b = 0;
    Rate rate;  ///< In a file, zero stands for the cell's `link_gbps`.
  };

  /// From that time on, the cable has that rate. At 0 it carries nothing.
  struct Event {
    Duration time{};
    Count cable = 0;
    Rate rate;
  };

  struct OwnPlatform {
    std::string name;
    Location where;
  };

  Count links() const { return 2 * std::ssize(cables); }
  const Cable& cable_of(Count link) const { return cables[static_cast<std::size_t>(link / 2)]; }
  Count source_of(Count link) const { return link % 2 == 0 ? cable_of(link).a : cable_of(link).b; }
  Count target_of(Count link) const { return source_of(link ^ 1); }
  bool is_switch(Count node) const { return node >= hosts; }

  Count hosts = 0;                 ///< The first nodes are the hosts' NICs, and the rest switches.
  std::vector<std::string> names;  ///< Of every node.
  /// Under switches that are built in, cable `i` leads from host `i` to its switch.
  std::vector<Cable> cables;
  Shape shape = Shape::file;
  Count hosts_per_leaf = 0;
  Count spines = 0;
  std::string path;                        ///< Of the file that it came from.
  std::map<Count, OwnPlatform> platforms;  ///< Of the hosts that the file gives one.
  std::vector<Event> events;               ///< In order of time.
};

/// Reads `hosts`, `switches`, `cables` and `events`. Throws InputError.
Topology read_topology(const TextFile& file);

/// For `Catalog::resolve`: reads the file that the cell's `topology` names, if it names one.
void load_topology(Cell& cell);
/// For `make_setup`, before and after a collective's ranks are placed. Both throw SettingError.
void count_hosts(Cell& cell);
void add_fabric_defaults(Cell& cell);

/// What the resolved cell's `topology` is. Where it has none, two NICs share a cable and more share
/// a switch.
Topology::Shape shape_of(const Cell& cell, Count nics);

/// The resolved cell's cabling for that many NICs, with every rate filled in. A stream has one NIC
/// for each host, and a collective one for each rank.
Topology topology_of(const Cell& cell, Count nics);

/// One host's traffic to another. With `direction=both`, as much goes back.
struct PatternFlow {
  Count from = 0;
  Count to = 0;
  Count connections = 0;
};

/// How many flows the resolved stream's `pattern` has, and the one of that index, from 0.
Count pattern_size(const Cell& cell);
PatternFlow pattern_flow(const Cell& cell, Count index);
/// All of them, which for a permutation costs no more than one.
std::vector<PatternFlow> pattern_flows(const Cell& cell);

/// For each host of a resolved stream, whether `sender_platform` and `sender_link_gbps` are about
/// it: whether flows begin there, and none ends there.
std::vector<bool> sending_hosts(const Cell& cell);

/// Finds shortest paths. Where several tie, a hash of the flow picks one at each hop (ECMP). Hosts
/// forward only where no switch can.
class Router {
 public:
  /// The topology must outlive it.
  explicit Router(const Topology& topology) : Router(topology, {}) {}
  /// For a file's topology, without the cables that are down, by their numbers.
  Router(const Topology& topology, const std::set<Count>& down);

  /// The links from one host to another, valid until the next call. `flow` tells the connections
  /// between the same two hosts apart. Empty if no way is left.
  std::span<const Count> route(Count from, Count to, std::uint64_t flow);

 private:
  /// For one destination: node `n`'s best links are those from `first[n]` to `first[n + 1]`.
  struct Table {
    std::vector<std::uint32_t> first;
    std::vector<std::uint32_t> links;
  };

  void route_ring(Count from, Count to, std::uint64_t hash);
  void route_leaf_spine(Count from, Count to, std::uint64_t hash);
  void route_by_table(Count from, Count to, std::uint64_t hash);
  const Table& table_for(Count node);

  const Topology& topology_;
  std::vector<Count> path_;

  // Only for a file or a fat tree. A host with one cable is a stub, which the tables leave out.
  std::vector<Count> stub_link_;            ///< By node: the link out of a stub, else -1.
  std::vector<std::size_t> place_;          ///< By node: its index among those that are no stubs.
  std::vector<std::vector<Count>> onward_;  ///< By place: the links to others that are no stubs.
  std::vector<Table> tables_;               ///< By place; filled when first needed.
  std::size_t table_entries_ = 0;
};

}  // namespace wiretwin
