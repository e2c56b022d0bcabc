#include "sim/run/testbed.h"

#include <algorithm>
#include <set>
#include <utility>

#include "model/network/wire.h"
#include "model/scenario/unlike_hosts.h"

namespace wiretwin::sim {

Testbed::Testbed(TestbedPlan plan)
    : world_(plan.detail, plan.seed, std::move(plan.tracer)),
      meters_(world_, plan.has_several_flows),
      network_(world_, std::move(plan.topology), std::move(plan.inputs_of)) {}

NetDevice& Testbed::add_nic(Host& host) {
  return devices_.emplace_back(cards_.emplace_back(host), network_, std::ssize(devices_));
}

NetDevice& Testbed::add_port_beside(const NetDevice& first) {
  return devices_.emplace_back(first.card(), network_, std::ssize(devices_),
                               first.card().pcie_spec().rails / 2);
}

Meter& Testbed::add_flow(const FlowInfo& info) {
  flows_.push_back(info);
  return meters_.add_flow();
}

void Testbed::add_hosts(Inputs& inputs, Count hosts, Count nics) {
  const Cell& cell = inputs.reading().cell;
  const std::vector<std::string> platforms =
      cell.descriptions ? host_platforms(cell) : std::vector<std::string>{};
  // A topology file may give every sender a platform of its own.
  if (!cell.topology_file || std::ranges::count(platforms, cell.sender_platform) > 0) {
    inputs.reading(&Cell::sender_platform);
  }
  for (Count i = 0; i < hosts; ++i) {
    Host& host = add_host(
        platforms.empty() ? inputs : *inputs.on(platforms[static_cast<std::size_t>(i * nics)]));
    for (Count nic = 0; nic < nics; ++nic) {
      add_nic(host);
    }
  }
}

FlowInfo stream_info(Inputs& inputs, Count from, Count to) {
  const Cell& cell = inputs.reading(&Cell::transport, &Cell::direction).cell;
  return {.from = from,
          .to = to,
          .message = counted_bytes(cell),
          .directions = cell.directions(),
          .turns = cell.is_ping_pong() ? cell.directions() : 1,
          .is_reliable = cell.transport == Transport::roce || cell.transport == Transport::tcp};
}

void Testbed::install_stream(Inputs& inputs, const std::vector<PatternFlow>& flows,
                             CongestionControlFactory control) {
  StreamPlan plan{.inputs = inputs, .control = std::move(control)};
  const std::size_t first = flows_.size();
  for (const auto& [from, to, connections] : flows) {
    plan.flows.push_back(
        {device(from), device(to), add_flow(stream_info(inputs, from, to)), connections});
  }
  install_stream(make_stream(std::move(plan)), first, flows.size());
}

void Testbed::install_stream(std::unique_ptr<Stream> stream, std::size_t first_flow,
                             std::size_t flows) {
  for (FlowInfo& flow : std::span(flows_).subspan(first_flow, flows)) {
    flow.traffic = stream.get();
  }
  streams_.push_back(stream.get());
  install(std::move(stream));
}

void Testbed::start() {
  for (const auto& traffic : traffic_) {
    traffic->start();
  }
}

Count Testbed::messages_in_flight() const {
  Count messages = 0;
  for (const auto& traffic : traffic_) {
    messages += traffic->queued();
  }
  for (const Burst& burst : network_.pool().all()) {
    messages += burst.path != nullptr ? burst.path->datagrams_in(burst) : 0;
  }
  return messages;
}

Count Testbed::packets_in_flight() const {
  Count packets = 0;
  std::set<const Path*> paths;
  for (const Burst& burst : network_.pool().all()) {
    if (burst.path != nullptr && burst.kind == BurstKind::data && burst.hop > 0) {
      packets += burst.train.size() - burst.split_off;
      packets += paths.insert(burst.path).second ? burst.path->packets_ahead : 0;
    }
  }
  return packets;
}

TestbedPlan plan_for_cell(Inputs& inputs, Count nics, Detail detail, Tracer tracer) {
  const Setup& setup = inputs.reading(&Cell::topology);
  const Cell& cell = setup.cell;
  TestbedPlan plan{.detail = detail,
                   .seed = seed_of(setup),
                   .inputs_of = [&inputs](Count /*node*/) -> Inputs& { return inputs; },
                   .tracer = std::move(tracer)};
  if (nics == 0) {
    plan.topology.shape = Topology::Shape::direct;
    return plan;
  }
  plan.topology = topology_of(cell, nics);
  if (plan.topology.shape == Topology::Shape::leaf_spine) {
    inputs.reading(&Cell::hosts_per_leaf, &Cell::spines);
  }
  if (!cell.topology_file ||
      std::ranges::count(cell.topology_file->cables, Rate{}, &Topology::Cable::rate) > 0) {
    inputs.reading(&Cell::link, &Cell::sender_link);
  }
  return plan;
}

}  // namespace wiretwin::sim
