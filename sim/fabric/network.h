// A stream cell's hosts, switches and connections, started, with the clock at 0.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/network/topology.h"
#include "sim/fabric/connection.h"

namespace wiretwin::sim::fabric {

/// One flow of the pattern, with what goes back under `direction=both`.
struct FlowEnds {
  PatternFlow hosts;
  std::vector<std::size_t> connections;
  Histogram latencies;
};

/// Everything that a network has counted.
struct Ledger {
  Counts total() const;

  std::vector<Counts> connections;
  std::map<const FabricLink*, Counts> links;  ///< Only for looking up, since its order may vary.
};

/// Why the cell's fabric is too large to simulate, or nothing.
std::string excess_of(const Cell& cell);

class Network : Pinned {
 public:
  /// The setup must outlive it.
  Network(const Setup& setup, Fidelity fidelity);

  const Setup& setup() const { return setup_; }
  const Stream& stream() const { return stream_; }
  const Topology& topology() const { return topology_; }
  World& world() { return world_; }
  std::deque<FlowEnds>& flows() { return flows_; }
  const std::deque<FlowEnds>& flows() const { return flows_; }
  const std::deque<Connection>& connections() const { return connections_; }

  /// The link's number in the topology.
  Count number_of(const FabricLink& link) const { return numbers_.at(&link); }
  /// Such as "host1 to switch0".
  std::string name_of(const FabricLink& link) const;

  Ledger ledger() const;
  /// Found by looking into every queue and wire, not by counting.
  Count packets_on_their_way() const;
  /// Links that are paused for good, because the packets that hold each wait for another of them.
  std::vector<const FabricLink*> deadlocked_links() const;

 private:
  struct Wiring;

  std::vector<Wiring> plan_connections();
  Duration idle_time(const std::vector<Count>& route, Bytes packet) const;
  void connect(const std::vector<Wiring>& wirings);
  RailQueue& rail(Count host, bool sends, const HostSide& side);

  const Setup& setup_;
  Stream stream_;
  Topology topology_;
  World world_;
  std::vector<Switch> switches_;       ///< By node.
  std::map<Count, FabricLink> links_;  ///< Those that carry data.
  std::map<const FabricLink*, Count> numbers_;
  std::optional<Hosts> hosts_;
  std::map<std::pair<Count, bool>, Count> rail_turns_;
  std::map<std::tuple<Count, bool, Count>, RailQueue> rails_;
  std::deque<FlowEnds> flows_;
  std::deque<Connection> connections_;
};

}  // namespace wiretwin::sim::fabric
