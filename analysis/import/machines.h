// What the names in a print-out tell of the machine.
#pragma once

#include <optional>
#include <string_view>

namespace wiretwin::importing {

/// The PCIe rail, 0 or 1, of a DGX Spark's RDMA device or interface. Empty for any other name.
std::optional<int> spark_rail_of(std::string_view device);

/// Whether a prompt, a host's name or a device's suggests a DGX Spark or another GB10 machine.
bool mentions_spark(std::string_view text);

/// For the GPU that nccl-tests or CUDA names so. Empty if no built-in platform has it.
std::string_view platform_with(std::string_view gpu);

}  // namespace wiretwin::importing
