// Finds the rows that are one run over rising sizes.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/rows/row.h"

namespace wiretwin {

/// Places among some rows, in order of size.
using SizeSweep = std::vector<std::size_t>;

/// What the rows of one sweep share: the program, the machine and the traffic, but for its size.
std::string run_key(const Row& row);

/// Each row that has a figure is in one. A new one begins where the sizes start again, or where a
/// print-out repeats a size at quite another speed, as after a repair.
std::vector<SizeSweep> size_sweeps(std::span<const Row> rows);

}  // namespace wiretwin
