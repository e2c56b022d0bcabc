// Which stated settings a run had no use for.
#pragma once

#include <string>
#include <vector>

#include "model/scenario/setup.h"
#include "sim/core/inputs.h"

namespace wiretwin::sim {

/// Those that it never read, and that decided no default which it did read. One stated at its
/// default is left out, since the row is then the one that was asked for. A value of the platform
/// or the profile counts as read with its section.
std::vector<std::string> ignored_settings(const Setup& setup, const Inputs& inputs);

}  // namespace wiretwin::sim
