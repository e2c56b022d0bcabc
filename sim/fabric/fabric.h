// Streams between many hosts, packet by packet.
#pragma once

#include <vector>

#include "model/rows/row.h"
#include "model/scenario/setup.h"
#include "sim/core/train.h"

namespace wiretwin::sim::fabric {

/// Their notes tell only of the fabric, and they have no intervals yet.
struct FabricRows {
  Row whole;  ///< `deferred` if the fabric is too large.
  std::vector<Row> flows;
};

/// The cell must be a stream that has a fabric.
FabricRows simulate_fabric(const Setup& setup, Fidelity fidelity);

}  // namespace wiretwin::sim::fabric
