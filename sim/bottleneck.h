// Reads the limiting stage off a run's busy and blocked times.
#pragma once

#include "sim/simulation.h"

namespace wiretwin::sim {

Point bottleneck_of(const Simulation& simulation);

}  // namespace wiretwin::sim
