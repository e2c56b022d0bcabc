// Finds the values with which the simulator best reproduces the observed cells.
#pragma once

#include <span>
#include <vector>

#include "analysis/calibrate/trials.h"

namespace wiretwin::fit {

/// Each cell has a residual for its rate, then one for its loss.
inline constexpr std::size_t kResidualsPerCell = 2;

struct Solution {
  Linearised problem;  ///< At the best point.
  Indices chosen;      ///< The unknowns that were fitted.
  std::vector<Row> rows;
  std::vector<bool> is_outlier;
  std::vector<bool> is_in_play;  ///< For each unknown, whether any cell's rate responds to it.
};

struct Start {
  Vector point;
  std::vector<Row> rows;  ///< The cells' at that point.
  std::vector<bool> is_outlier;
};

/// The logarithm of the predicted speed over the measured.
double log_error(const Observation& cell, const Row& predicted);

/// The same for the share of the packets that arrive; 0 if that was not measured.
double loss_error(const Observation& cell, const Row& predicted);

/// The standard deviation of `log_error` which the platform expects of such a cell.
double usual_error(const Setup& setup, const Row& predicted);

Solution solve(std::span<const Observation> cells, const Start& start, FitTrials& trials);

}  // namespace wiretwin::fit
