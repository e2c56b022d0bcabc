// What a fabric's hosts can send and receive. The simulation of two ends runs one host's share of
// the cell, and each stage's load there gives its time for a packet.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sim/fabric/stream.h"
#include "sim/simulation.h"

namespace wiretwin::sim::fabric {

struct StageCost {
  Point point = Point::wire;
  double seconds = 0;  ///< For each packet.
};

/// The longest of them, and at least a picosecond.
Duration slowest(const std::vector<StageCost>& costs);

/// A host's sending or receiving side.
struct HostSide {
  std::vector<StageCost> rail;        ///< Shared by the connections on a rail.
  std::vector<StageCost> connection;  ///< Threads, waits and compute: each connection's share.
  const Simulation* alone = nullptr;  ///< The run that these come from.
};

/// How many connections leave a host, and how many reach it.
struct HostRole {
  Count sending = 0;
  Count receiving = 0;
};

class Hosts {
 public:
  /// `connections` counts one direction's. `link` and `path` stand in for the fabric: its rate, and
  /// what it adds to one cable's latency.
  Hosts(const Setup& setup, const Stream& stream, Count connections, Rate link, Duration path)
      : setup_(setup), stream_(stream), connections_(connections), link_(link), path_(path) {}

  const HostSide& sender(HostRole role) { return trial(role.sending, role.receiving > 0).sender; }
  const HostSide& receiver(HostRole role) {
    return trial(role.receiving, role.sending > 0).receiver;
  }

 private:
  struct HostTrial {
    Simulation simulation;
    HostSide sender;
    HostSide receiver;
  };

  const HostTrial& trial(Count connections, bool both_ways);
  void read_costs(HostTrial& trial, const Cell& cell, Count connections) const;

  const Setup& setup_;
  const Stream& stream_;
  Count connections_;
  Rate link_;
  Duration path_;
  std::map<std::pair<Count, bool>, HostTrial> trials_;
};

}  // namespace wiretwin::sim::fabric
