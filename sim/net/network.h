// The cables and switches between NICs. Only those that some path takes are made.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "model/network/topology.h"
#include "sim/core/inputs.h"
#include "sim/core/world.h"
#include "sim/net/egress_port.h"

namespace wiretwin::sim {

struct NetworkRoute {
  std::vector<Path::Hop> hops;
  bool may_drop = false;
  bool may_be_paused = true;  ///< Whether its last cable heeds the receiving NIC's pause frames.
};

class Network : Pinned {
 public:
  /// `inputs_of` gives each node's settings. Every cable has a rate.
  Network(World& world, Topology topology, std::function<Inputs&(Count node)> inputs_of);

  const Topology& topology() const { return topology_; }
  BurstPool& pool() { return pool_; }
  const BurstPool& pool() const { return pool_; }
  /// Whether it is more than two NICs and their cable.
  bool is_fabric() const { return topology_.shape != Topology::Shape::direct; }

  /// `connection` tells apart those between the same two NICs, as a source port does for ECMP.
  /// It avoids cables that are down, where it can.
  NetworkRoute route(Count from, Count to, Count connection);

  /// Whether a cable is down at some time of the run.
  bool has_failures() const { return has_failures_; }
  /// `on_change` is called after a cable has gone down or come back, until `forget_watcher` gets
  /// the number that this returns.
  Count watch(Callback on_change);
  void forget_watcher(Count number) { watchers_.erase(number); }
  /// When the last cable changes.
  Instant settles_at() const;
  /// What to say if the cables that are down leave some route with no way; otherwise empty.
  std::string severed() const;

  /// By the topology's number of their link.
  const std::map<Count, EgressPort>& ports() const { return ports_; }
  std::map<Count, EgressPort>& ports() { return ports_; }
  std::string name_of_link(Count link) const;

  /// The links that are paused for good, since each waits for room that another holds.
  std::vector<Count> deadlocked_links() const;
  /// Whether links feed one another in a loop, and a pause has reached it.
  bool may_deadlock() const;

 private:
  EgressPort& port_of(Count link);
  Switch& switch_at(Count node);
  std::span<const Count> links_between(Count from, Count to, std::uint64_t hash);
  void change_cables();

  World& world_;
  Topology topology_;
  std::function<Inputs&(Count)> inputs_of_;
  Router router_;
  BurstPool pool_;
  std::map<Count, EgressPort> ports_;
  std::map<Count, Switch> switches_;
  /// Each link and one that some path takes next; only in topologies that can have loops.
  std::set<std::pair<Count, Count>> turns_;

  bool has_failures_;
  std::size_t next_event_ = 0;
  std::set<Count> down_;  ///< Cables.
  std::optional<Router> detours_;
  std::optional<std::pair<Count, Count>> severed_;
  std::map<Count, Callback> watchers_;
  Count watchers_so_far_ = 0;
};

}  // namespace wiretwin::sim
