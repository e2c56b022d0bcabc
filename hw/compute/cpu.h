// The workloads with Eigen, on a thread for each processor.
#pragma once

#include <memory>

#include "hw/compute/engine.h"

namespace wiretwin::hw {

std::unique_ptr<Engine> open_cpu();

}  // namespace wiretwin::hw
