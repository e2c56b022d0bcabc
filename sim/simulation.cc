#include "sim/simulation.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/network/wire.h"
#include "sim/run/row_reading.h"
#include "sim/run/user_traffic.h"

namespace wiretwin::sim {
namespace {

struct NamedNode {
  std::string name;
  Setup setup;
  bool is_switch = false;
};

struct InstalledStream {
  NodeId from;
  NodeId to;
  Setup setup;
  CongestionControlFactory control;
};

/// Throws unless every node can be reached from the first.
void check_connected(const Topology& topology) {
  std::vector<Count> group(topology.names.size());
  std::iota(group.begin(), group.end(), 0);
  const auto root = [&](Count node) -> Count& {
    while (group[static_cast<std::size_t>(node)] != node) {
      node = group[static_cast<std::size_t>(node)];
    }
    return group[static_cast<std::size_t>(node)];
  };
  for (const Topology::Cable& cable : topology.cables) {
    root(cable.b) = root(cable.a);
  }
  for (Count node = 1; node < std::ssize(group); ++node) {
    if (root(node) != root(0)) {
      throw InputError(fmt::format("no cables lead from {} to {}; connect them",
                                   in_quotes(topology.names.front()),
                                   in_quotes(topology.names[static_cast<std::size_t>(node)])));
    }
  }
}

Counters read_counters(Testbed& testbed, const RunTotals& run) {
  const RunReader reader(testbed, run);
  Counters counters{.total = reader.whole_row()};
  for (std::size_t flow = 0; flow < run.flows.size(); ++flow) {
    counters.flows.push_back(reader.flow_row(flow));
  }
  reader.add_shares(counters.total, counters.flows);
  const auto percent = [&](const Gauge& gauge) {
    return rounded_figure(100 * std::clamp(run.loads[gauge.track()], 0.0, 1.0));
  };
  for (auto& [link, port] : testbed.network().ports()) {
    if (port.carries_data()) {
      counters.ports.push_back({testbed.network().name_of_link(link), percent(port.busy_gauge()),
                                percent(port.pause_gauge()), port.take_peak()});
    }
  }
  return counters;
}

}  // namespace

struct Simulation::Parts {
  NodeId add(std::string name, Setup setup, bool is_switch) {
    if (std::ranges::count(nodes, name, &NamedNode::name) > 0) {
      throw InputError(fmt::format("two nodes are named {}", in_quotes(name)));
    }
    default_to(setup.cell, "pfc", true);
    default_to(setup.cell, "ecn", true);
    nodes.push_back({std::move(name), std::move(setup), is_switch});
    return NodeId{std::ssize(nodes) - 1};
  }

  const NamedNode& at(NodeId node) const {
    if (static_cast<std::size_t>(node) >= nodes.size()) {
      throw InputError("that node is not one of this simulation's");
    }
    return nodes[static_cast<std::size_t>(node)];
  }

  /// In a topology the hosts come first.
  Count number_of(NodeId node) const {
    const bool is_switch = at(node).is_switch;
    return (is_switch ? hosts() : 0) +
           std::ranges::count(std::span(nodes).first(static_cast<std::size_t>(node)), is_switch,
                              &NamedNode::is_switch);
  }
  Count hosts() const { return std::ranges::count(nodes, false, &NamedNode::is_switch); }

  PatternFlow flow_between(NodeId from, NodeId to) const {
    if (at(from).is_switch || at(to).is_switch || from == to) {
      throw InputError(fmt::format("traffic goes from one host to another, not from {} to {}",
                                   in_quotes(at(from).name), in_quotes(at(to).name)));
    }
    return {number_of(from), number_of(to), 1};
  }

  std::vector<NamedNode> nodes;
  std::vector<std::tuple<NodeId, NodeId, Rate>> cables;
  std::vector<InstalledStream> streams;
  std::vector<Application*> applications;
};

Simulation::Simulation() : parts_(std::make_unique<Parts>()) {}
Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

NodeId Simulation::add_host(std::string name, const Setup& setup) {
  return parts_->add(std::move(name), setup, false);
}

NodeId Simulation::add_switch(std::string name, const Setup& setup) {
  return parts_->add(std::move(name), setup, true);
}

void Simulation::connect(NodeId a, NodeId b, Rate rate) {
  if (&parts_->at(a) == &parts_->at(b)) {
    throw InputError(fmt::format("a cable joins {} to itself", in_quotes(parts_->at(a).name)));
  }
  setting_named("link_gbps").parse(to_text(rate.in_gbps()));
  parts_->cables.emplace_back(a, b, rate);
}

void Simulation::install_stream(NodeId from, NodeId to, const Setup& setup,
                                CongestionControlFactory control) {
  parts_->flow_between(from, to);
  const Cell& cell = setup.cell;
  if (cell.is_collective()) {
    throw InputError("a collective is no stream; run it through `Simulator`");
  }
  if (control && cell.transport != Transport::roce && cell.transport != Transport::tcp) {
    throw InputError(fmt::format("{} has no congestion control", name_of(cell.transport)));
  }
  parts_->streams.push_back({from, to, setup, std::move(control)});
}

void Simulation::install(Application& application) { parts_->applications.push_back(&application); }

Counters Simulation::run(Duration duration, Fidelity fidelity, std::uint64_t seed) const {
  const Parts& parts = *parts_;
  setting_named("duration_s").parse(to_text(to_seconds(duration)));
  if (parts.streams.empty() && parts.applications.empty()) {
    throw InputError("nothing is installed to run");
  }
  Topology topology{.hosts = parts.hosts()};
  std::deque<Inputs> inputs;
  for (const bool is_switch : {false, true}) {
    for (const NamedNode& node : parts.nodes) {
      if (node.is_switch == is_switch) {
        topology.names.push_back(node.name);
        inputs.emplace_back(node.setup);
      }
    }
  }
  for (const auto& [a, b, rate] : parts.cables) {
    const auto [first, second] = std::minmax({parts.number_of(a), parts.number_of(b)});
    topology.cables.push_back({first, second, rate});
  }
  check_connected(topology);
  if (topology.hosts == 2 && parts.nodes.size() == 2 && parts.cables.size() == 1) {
    topology.shape = Topology::Shape::direct;
  }

  const auto inputs_of = [&](Count node) -> Inputs& {
    return inputs[static_cast<std::size_t>(node)];
  };
  Testbed testbed({.detail = {.fidelity = fidelity},
                   .seed = seed,
                   .topology = std::move(topology),
                   .inputs_of = inputs_of,
                   .has_several_flows = true});
  for (Count host = 0; host < parts.hosts(); ++host) {
    testbed.add_nic(testbed.add_host(inputs_of(host)));
  }
  for (const InstalledStream& stream : parts.streams) {
    PatternFlow flow = parts.flow_between(stream.from, stream.to);
    flow.connections = flows_of(stream.setup.cell);
    testbed.install_stream(inputs.emplace_back(stream.setup), {flow}, stream.control);
  }
  for (Application* const application : parts.applications) {
    testbed.install(make_user_traffic(testbed, *application, [&](NodeId from, NodeId to) {
      return parts.flow_between(from, to);
    }));
  }
  testbed.start();
  if (parts.applications.empty()) {
    return read_counters(testbed, run_streams(testbed, duration));
  }
  testbed.world().run_until(Instant{duration});
  return read_counters(testbed, totals_so_far(testbed));
}

}  // namespace wiretwin::sim
