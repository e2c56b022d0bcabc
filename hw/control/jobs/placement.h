// Chooses a core for each thread of a cell.
#pragma once

#include "hw/control/hosts/endpoints.h"
#include "hw/host/machine.h"
#include "hw/protocol/messages.h"

namespace wiretwin::hw {

/// Takes the endpoints' cores in their order, or else the fastest allowed ones. Throws
/// SettingError.
void assign_cores(Job& near, Job& far, const Endpoints& endpoints, const Machine& machine);

}  // namespace wiretwin::hw
