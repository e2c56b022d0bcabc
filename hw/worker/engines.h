// Opens the device that a cell's workload runs on.
#pragma once

#include <memory>

#include "hw/compute/engine.h"

namespace wiretwin::hw {

/// Throws HostError if a GPU is asked for and the plugin, its libraries, the driver or the GPU is
/// missing.
std::unique_ptr<Engine> open_engine(WorkloadDevice device);

}  // namespace wiretwin::hw
