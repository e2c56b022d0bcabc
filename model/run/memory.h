// How much memory a run may count on.
#pragma once

#include "model/base/units.h"

namespace wiretwin {

/// The machine's memory, or less if this process or its control group is limited.
Bytes usable_memory();

}  // namespace wiretwin
