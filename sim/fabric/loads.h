// How hard a fabric's stages worked for some of its connections, and which of them was the limit.
#pragma once

#include <map>
#include <span>

#include "sim/fabric/settling.h"

namespace wiretwin::sim::fabric {

class Loads {
 public:
  Loads(const Network& network, const NetworkRun& run);

  /// The stages that those connections pass, with everyone's traffic, as `bottleneck_of` reads
  /// them. Its totals count packets in a second.
  Simulation of(std::span<const std::size_t> connections) const;

 private:
  void add_resources(std::map<Point, double>& loads, std::size_t index) const;
  void add_waits(std::map<Point, double>& waits, std::size_t index) const;

  const Network& network_;
  const Ledger& rates_;
  std::map<const RailQueue*, double> rail_rates_;
};

}  // namespace wiretwin::sim::fabric
