// Builds a run: a network, hosts on it, and traffic between them. A cell and a user's program are
// both its clients.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "sim/app/stream.h"
#include "sim/core/meter.h"
#include "sim/net/network.h"
#include "sim/nic/net_device.h"

namespace wiretwin::sim {

struct TestbedPlan {
  Detail detail;
  std::uint64_t seed = 0;
  Topology topology;
  /// Each node's settings, which must outlive the testbed.
  std::function<Inputs&(Count node)> inputs_of;
  bool has_several_flows = false;
  Tracer tracer;
};

/// What a flow's counts mean.
struct FlowInfo {
  Count from = 0;  ///< Nodes.
  Count to = 0;
  Bytes message;  ///< As `gbps` counts it; 0 if they differ in size.
  Count directions = 1;
  Count turns = 1;  ///< How many of those wait for each other, as in ping-pong.
  bool is_reliable = true;
  const Traffic* traffic = nullptr;
  Duration life{};  ///< 0 if it sends for the whole run.
};

/// For a stream with those settings.
FlowInfo stream_info(Inputs& inputs, Count from, Count to);

class Testbed : Pinned {
 public:
  explicit Testbed(TestbedPlan plan);

  World& world() { return world_; }
  const World& world() const { return world_; }
  Network& network() { return network_; }
  const Network& network() const { return network_; }
  Meters& meters() { return meters_; }
  const Meters& meters() const { return meters_; }
  const std::deque<Host>& hosts() const { return hosts_; }
  Host& host(Count index) { return hosts_[static_cast<std::size_t>(index)]; }
  /// In the order of the meters.
  const std::vector<FlowInfo>& flows() const { return flows_; }
  /// Those that do not end with some size.
  const std::vector<const Stream*>& streams() const { return streams_; }

  Host& add_host(Inputs& inputs) { return hosts_.emplace_back(world_, inputs); }
  /// A NIC whose port is the topology's next node.
  NetDevice& add_nic(Host& host);
  /// Another port of that one's NIC. It starts half-way round the rails, so that the two differ
  /// where they can.
  NetDevice& add_port_beside(const NetDevice& first);
  NetDevice& device(Count node) { return devices_.at(static_cast<std::size_t>(node)); }

  /// A host with `nics` NICs for each of the cell's, on its own platform.
  void add_hosts(Inputs& inputs, Count hosts, Count nics);

  Meter& add_flow(const FlowInfo& info);
  /// The flows are between nodes.
  void install_stream(Inputs& inputs, const std::vector<PatternFlow>& flows,
                      CongestionControlFactory control = {});
  /// One whose flows have been added, from that one on.
  void install_stream(std::unique_ptr<Stream> stream, std::size_t first_flow, std::size_t flows);
  void install(std::unique_ptr<Traffic> traffic) { traffic_.push_back(std::move(traffic)); }
  void start();

  /// Messages offered but neither delivered nor dropped, counted where they are and not by a meter.
  Count messages_in_flight() const;
  /// The same for the packets of data that have left their NIC.
  Count packets_in_flight() const;

 private:
  World world_;
  Meters meters_;
  Network network_;
  std::deque<Host> hosts_;
  std::deque<NicCard> cards_;
  std::deque<NetDevice> devices_;
  std::vector<FlowInfo> flows_;
  std::vector<std::unique_ptr<Traffic>> traffic_;
  std::vector<const Stream*> streams_;
};

/// For a cell with that many NICs.
TestbedPlan plan_for_cell(Inputs& inputs, Count nics, Detail detail, Tracer tracer);

}  // namespace wiretwin::sim
