// Which further measurements would tell a fit most.
#pragma once

#include <span>
#include <vector>

#include "analysis/calibrate/calibration.h"
#include "analysis/calibrate/restarts.h"

namespace wiretwin::fit {

/// A few cells. Each tells a fitted value from its rival, or is limited by a stage that limits the
/// observed cells at fewer than two sizes: one size cannot tell a cost for each message from a cost
/// for each byte.
std::vector<Suggestion> next_cells(std::span<const Observation> cells, const BestFit& fit,
                                   FitTrials& trials);

}  // namespace wiretwin::fit
