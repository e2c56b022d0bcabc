#include "sim/fabric/loads.h"

#include <algorithm>

namespace wiretwin::sim::fabric {
namespace {

/// A connection this near to its pace is held by whatever sets that.
constexpr double kAtPace = 0.99;

void raise(double& load, double other) { load = std::clamp(other, load, 1.0); }

/// RoCE's wasted packets fill the path, but it is the retransmission that limits.
void charge_waste_to_retransmit(const Counts& rates, std::map<Point, double>& loads) {
  const double wasted_share = rates.wasted() / std::max(rates.ended(), 1.0);
  double lost = 0;
  for (auto& [point, load] : loads) {
    if (point >= Point::pcie_tx && point <= Point::pcie_rx) {
      const double wasted =
          point == Point::pcie_rx
              ? rates[Counted::discarded] / std::max(rates.ended() - rates.dropped(), 1.0)
              : wasted_share;
      lost = std::max(lost, load * wasted);
      load *= 1 - wasted;
    }
  }
  raise(loads[Point::retransmit], loads[Point::retransmit] + lost);
}

}  // namespace

Loads::Loads(const Network& network, const NetworkRun& run) : network_(network), rates_(run.rates) {
  for (std::size_t i = 0; i < rates_.connections.size(); ++i) {
    const Path& path = network.connections()[i].path();
    const Counts& rates = rates_.connections[i];
    rail_rates_[path.sender] += rates[Counted::sent];
    rail_rates_[path.receiver] +=
        rates[Counted::delivered] + rates[Counted::discarded] + rates[Counted::dropped_at_host];
  }
}

void Loads::add_resources(std::map<Point, double>& loads, std::size_t index) const {
  const Path& path = network_.connections()[index].path();
  const Counts& rates = rates_.connections[index];
  for (const RailQueue* const rail : {path.sender, path.receiver}) {
    for (const auto& [point, seconds] : rail->side->rail) {
      raise(loads[point], seconds * rail_rates_.at(rail));
    }
    const double pps = rail == path.sender ? rates[Counted::sent] - rates[Counted::resent]
                                           : rates[Counted::delivered];
    for (const auto& [point, seconds] : rail->side->connection) {
      if (!is_wait(point)) {
        raise(loads[point], seconds * pps);
      } else if (seconds * pps >= kAtPace) {
        raise(loads[point], rail->side->alone->load_of(point));
      }
    }
  }
  const Topology& topology = network_.topology();
  for (const FabricLink* const link : path.links) {
    const Topology::Cable& cable = topology.cable_of(network_.number_of(*link));
    const bool is_inner = topology.is_switch(cable.a) && topology.is_switch(cable.b);
    raise(loads[is_inner ? Point::switch_port : Point::wire], rates_.links.at(link)[Counted::busy]);
  }
}

void Loads::add_waits(std::map<Point, double>& waits, std::size_t index) const {
  const std::vector<FabricLink*>& links = network_.connections()[index].path().links;
  const Counts& rates = rates_.connections[index];
  const Stream& stream = network_.stream();
  if (stream.is_lossless) {
    // The last link is paused only by the receiver's own rail.
    double paused = 0;
    for (const FabricLink* const link : std::span(links).first(links.size() - 1)) {
      raise(paused, rates_.links.at(link)[Counted::paused]);
    }
    waits[Point::pause] += paused;
  }
  if (stream.may_time_out) {
    waits[Point::retransmit] += rates[Counted::stalled];
  }
  if (stream.uses_dcqcn) {
    waits[Point::dcqcn] += rates[Counted::throttled];
  }
}

Simulation Loads::of(std::span<const std::size_t> connections) const {
  const Stream& stream = network_.stream();
  std::map<Point, double> loads;
  std::map<Point, double> waits;
  Counts rates;
  Simulation simulation{.pushes_back = stream.is_reliable};
  for (const std::size_t index : connections) {
    add_resources(loads, index);
    add_waits(waits, index);
    rates = rates + rates_.connections[index];
    const Path& path = network_.connections()[index].path();
    for (const RailQueue* const rail : {path.sender, path.receiver}) {
      for (const std::string_view effect : rail->side->alone->effects) {
        if (std::ranges::count(simulation.effects, effect) == 0) {
          simulation.effects.push_back(effect);
        }
      }
    }
  }
  for (const auto& [point, sum] : waits) {
    raise(loads[point], sum / static_cast<double>(connections.size()));
  }
  if (stream.may_time_out) {
    charge_waste_to_retransmit(rates, loads);
  }
  for (const auto& [point, load] : loads) {
    simulation.loads.push_back({point, load});
  }
  PerTally<double>& totals = simulation.run.totals;
  totals[Tally::delivered] = rates[Counted::delivered];
  if (!stream.is_reliable) {
    totals[Tally::dropped_at_nic] = rates[Counted::dropped_at_nic];
    totals[Tally::dropped_at_ring] = rates[Counted::dropped_at_host];
  }
  return simulation;
}

}  // namespace wiretwin::sim::fabric
