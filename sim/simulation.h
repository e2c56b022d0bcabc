// The simulator as a library: add hosts and switches, connect them, install traffic, and run.
//
//   Simulation simulation;
//   const NodeId a = simulation.add_host("a", setup);
//   const NodeId b = simulation.add_host("b", setup);
//   simulation.connect(a, b, Rate::gbps(100));
//   simulation.install_stream(a, b, setup);
//   const Counters counters = simulation.run(std::chrono::seconds(1));
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "model/row.h"
#include "model/setup.h"
#include "sim/application.h"
#include "sim/congestion_control.h"
#include "sim/simulator.h"

namespace wiretwin::sim {

/// One direction of a cable that carried data.
struct PortCounters {
  std::string name;  ///< Such as `top to a`.
  double busy_pct = 0;
  double paused_pct = 0;
  Bytes peak_queue;  ///< At a switch, or a host that forwards.
};

/// The rows have an `outcome`, `stages` and `notes`, but no cell and no interval.
struct Counters {
  Row total;
  std::vector<Row> flows;  ///< The streams as they were installed, then the connections.
  std::vector<PortCounters> ports;
};

/// The Catalog that resolved a Setup must outlive the simulation. Every call throws InputError for
/// what cannot be simulated.
class Simulation {
 public:
  Simulation();
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  ~Simulation();

  /// It has the platform, `rails`, `pcie_gen`, `pcie_lanes` and `mtu` of `setup`, and one NIC.
  NodeId add_host(std::string name, const Setup& setup);
  /// It has the platform's `switch` values, and `pfc` and `ecn`, which are on unless stated.
  NodeId add_switch(std::string name, const Setup& setup);
  void connect(NodeId a, NodeId b, Rate rate);

  /// The stream that `setup` describes, with its profile, `pairs` and workload.
  void install_stream(NodeId from, NodeId to, const Setup& setup,
                      CongestionControlFactory control = {});
  /// It must outlive the runs. With one, a run never stops early at steady state.
  void install(Application& application);

  /// Each run starts afresh, and the same seed gives the same counters.
  Counters run(Duration duration, Fidelity fidelity = Fidelity::fast, std::uint64_t seed = 1) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace wiretwin::sim
