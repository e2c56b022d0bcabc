// What every prediction has besides its figures.
#pragma once

#include <string>
#include <vector>

#include "model/rows/row.h"
#include "model/scenario/setup.h"

namespace wiretwin::sim {

void note_ignored(Row& row, const std::vector<std::string>& ignored);

/// Names the estimates that the row rests on, and gives it its interval.
void add_uncertainty(Row& row, const Setup& setup);

}  // namespace wiretwin::sim
