// What this process has used, and may still use.
#pragma once

#include "model/base/units.h"

namespace wiretwin::hw {

Duration thread_cpu_time();

/// What the kernel could give without swapping.
Bytes available_memory();

}  // namespace wiretwin::hw
