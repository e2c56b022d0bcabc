#include "sim/fabric/hosts.h"

#include <algorithm>

#include "model/network/wire.h"
#include "sim/bottleneck.h"

namespace wiretwin::sim::fabric {
namespace {

/// A host with more connections is taken to be as fast in all as with this many.
constexpr Count kMostTrialConnections = 64;
/// Long enough for the start not to count. The run stops sooner, at steady state.
constexpr Duration kShortestTrial = std::chrono::seconds(1);
/// Longer than any cell, and far from overflowing the clock.
constexpr double kNeverSeconds = 1e5;

bool is_rail(Point point) {
  return point == Point::pcie_tx || point == Point::nic || point == Point::pcie_rx;
}

bool is_receivers(Point point) {
  return (point > Point::wire && !is_wait(point)) || point == Point::overlap || point == Point::rnr;
}

/// The messages that got as far as that stage.
double messages_at(Point point, const PerTally<double>& totals) {
  if (!is_receivers(point)) {
    return totals[Tally::landed] + totals.dropped();
  }
  return totals[Tally::landed] + (point <= Point::pcie_rx ? totals[Tally::dropped_at_ring] : 0) +
         (point <= Point::rx_softirq ? totals[Tally::dropped_at_socket] : 0);
}

}  // namespace

Duration slowest(const std::vector<StageCost>& costs) {
  double seconds = 1e-12;
  for (const StageCost& cost : costs) {
    seconds = std::max(seconds, cost.seconds);
  }
  return from_seconds(std::min(seconds, kNeverSeconds));
}

const Hosts::HostTrial& Hosts::trial(Count connections, bool both_ways) {
  const auto [entry, is_new] = trials_.try_emplace({connections, both_ways});
  HostTrial& found = entry->second;
  if (!is_new) {
    return found;
  }
  Cell cell = setup_.cell;
  cell.hosts = 2;
  cell.pairs = std::min(connections, kMostTrialConnections);
  cell.direction = both_ways ? Direction::both : Direction::one_way;
  cell.link = link_;
  cell.duration = std::max(cell.duration, kShortestTrial);
  const double share = static_cast<double>(connections) / static_cast<double>(connections_);
  cell.target = cell.target * share;
  Platform platform = setup_.platform;
  platform.nic.latency += path_;
  found.simulation =
      simulate({.cell = cell, .platform = platform, .software = setup_.software, .rep = setup_.rep},
               Fidelity::fast);
  read_costs(found, cell, connections);
  if (cell.is_paced()) {
    found.sender.connection.push_back(
        {Point::pacer, counted_bytes(cell).bits() * stream_.messages_each *
                           static_cast<double>(connections) / (cell.target.in_gbps() * 1e9)});
  }
  return found;
}

void Hosts::read_costs(HostTrial& trial, const Cell& cell, Count connections) const {
  const Simulation& simulation = trial.simulation;
  trial.sender.alone = trial.receiver.alone = &simulation;
  const Point limit = bottleneck_of(simulation);
  // Where the rails are not the limit, the busiest is the one with the most connections.
  const double rail_share =
      is_rail(limit)
          ? 1 / static_cast<double>(std::min(cell.rails, cell.pairs))
          : static_cast<double>(ceil_div(cell.pairs, cell.rails)) / static_cast<double>(cell.pairs);
  for (const auto& [point, load] : simulation.loads) {
    const double pps = messages_at(point, simulation.run.totals) / stream_.messages_each /
                       to_seconds(cell.duration) / static_cast<double>(cell.directions());
    if (point == Point::wire || point == Point::pacer || (is_wait(point) && point != limit) ||
        pps <= 0) {
      continue;
    }
    // Whatever its load, the limit carries no more than it did.
    const double seconds = (point == limit ? 1 : load) / pps;
    HostSide& side = is_receivers(point) ? trial.receiver : trial.sender;
    if (is_rail(point)) {
      side.rail.push_back({point, seconds / rail_share});
    } else {
      side.connection.push_back({point, seconds * static_cast<double>(connections)});
    }
  }
}

}  // namespace wiretwin::sim::fabric
