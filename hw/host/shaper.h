// A link that `tc` has slowed has that rate in effect, whatever its cable's.
#pragma once

#include <optional>

#include "model/base/units.h"

namespace wiretwin::hw {

/// The rate of a token bucket (`tbf`) at the root of that interface's queue.
std::optional<Rate> shaped_rate(unsigned interface_index);

}  // namespace wiretwin::hw
