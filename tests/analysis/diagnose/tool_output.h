// Prints figures as nccl-tests, perftest and iperf3 do.
#pragma once

#include <span>
#include <string>

#include "model/scenario/cell.h"

namespace wiretwin::testing {

/// One size of a run. Its speeds are as `speed_of` gives them.
struct Timing {
  double size = 0;
  double speed = 0;
  double second_speed = 0;  ///< nccl-tests' in-place timing.
};

/// The cell's `software` chooses the tool. `is_verbose` adds NCCL's INFO lines.
std::string tool_output(const Cell& cell, std::span<const Timing> timings, bool is_verbose);

}  // namespace wiretwin::testing
