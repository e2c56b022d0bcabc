// Reads the limiting stage off a run's busy and blocked times.
#pragma once

#include "model/rows/row.h"
#include "sim/simulation.h"

namespace wiretwin::sim {

Point bottleneck_of(const Simulation& simulation);

/// The loads, as a row holds them.
std::vector<StageUse> stages_of(const Simulation& simulation);

}  // namespace wiretwin::sim
