// Explains a fleet's bad paths by as few hosts and links as will do.
#pragma once

#include <vector>

#include "analysis/fleet/fleet.h"

namespace wiretwin {

std::vector<FleetFinding> find_faults(const Fleet& fleet);

}  // namespace wiretwin
