// The workloads by their definitions, in double precision, to check the engines against.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hw/compute/engine.h"

namespace wiretwin::hw {

/// The buffer that these arrivals make. Their payloads must be in host memory.
std::vector<std::byte> plain_reorder(const ComputeTask& task, std::span<const Arrival> arrivals);

/// Works out about `samples` of the result's elements, chosen by `seed`, or all if there are no
/// more. Describes the first that is wrong.
std::optional<std::string> find_error(const ComputeTask& task, std::span<const std::byte> operand,
                                      std::span<const float> result, std::size_t samples,
                                      std::size_t seed);

}  // namespace wiretwin::hw
