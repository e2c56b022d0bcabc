// A collective's test data, and what must come of it. Nothing here knows of schedules.
#pragma once

#include <span>

#include "hw/collective/plan.h"

namespace wiretwin::hw {

/// Whole numbers above 0 that vary with the place, and at each place differ between all ranks.
/// Their sums are exact in any order.
void fill_input(const RankProgram& program, std::span<float> input);

/// Padding included. A reduce-scatter's result is only the rank's own blocks.
Count count_wrong(const RankProgram& program, std::span<const float> output);

}  // namespace wiretwin::hw
