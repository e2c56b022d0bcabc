// Where each end of a cell runs. This belongs to the machine, so it is kept out of scenarios.
#pragma once

#include <string>
#include <vector>

#include "hw/protocol/messages.h"
#include "model/files.h"

namespace wiretwin::hw {

struct Endpoint {
  /// The words that go before a worker's command to start it there.
  std::vector<std::string> launcher() const;

  std::string name;  ///< As rows call the host. Empty for this machine.
  std::string network_namespace;
  std::vector<int> cores;
  /// With none, traffic stays on loopback or memif.
  std::vector<Port> rails;
};

struct Endpoints {
  Endpoint near;
  Endpoint far;
  /// A fleet, in the order of its host file. A collective's ranks take them in that order.
  std::vector<Endpoint> hosts;
};

/// Throws InputError.
Endpoints read_endpoints(const TextFile& file);

}  // namespace wiretwin::hw
