// Chooses a core for each thread of a cell.
#pragma once

#include "hw/control/hosts/endpoints.h"
#include "hw/host/machine.h"
#include "hw/protocol/messages.h"

namespace wiretwin::hw {

/// Takes the endpoints' cores in their order, or else the fastest allowed ones. Throws
/// SettingError.
void assign_cores(Job& near, Job& far, const Endpoints& endpoints, const Machine& machine);

/// For the row's note. Empty unless a thread on this machine is pinned to a slow core.
std::string word_on_slow_cores(const Job& near, const Job& far, const Endpoints& endpoints,
                               const Machine& machine);

}  // namespace wiretwin::hw
