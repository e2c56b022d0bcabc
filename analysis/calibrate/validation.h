// How well a fit predicts: on cells left out of it, and for the intervals of later predictions.
#pragma once

#include <span>
#include <vector>

#include "analysis/calibrate/calibration.h"
#include "analysis/calibrate/solver.h"

namespace wiretwin::fit {

/// 100 × |predicted − measured| / measured.
double error_pct(const Observation& cell, const Row& predicted);

/// Leaves out each size in turn, then each pair count. The values are refitted by one
/// Gauss-Newton step from the solution, and the cells that were left out are simulated with them.
std::vector<HeldOut> held_out_errors(std::span<const Observation> cells, const Solution& solution,
                                     FitTrials& trials);

/// For each program and transport, the settings that were seen and the error on cells that were
/// left out of the fit.
std::vector<FittedCells> fitted_cells(std::span<const Observation> cells, const Solution& solution,
                                      std::span<const HeldOut> held_out);

/// Of the cells that the wire or the pacer limits, if there are enough to tell.
Figure link_error_pct(std::span<const Observation> cells, const Solution& solution);

}  // namespace wiretwin::fit
