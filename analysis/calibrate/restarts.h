// The solver goes downhill from where it starts. One wild cell, or the wrong one of two stages,
// can lead it to a good fit that is not the best, so it is started again where that may be so.
#pragma once

#include <span>

#include "analysis/calibrate/solver.h"

namespace wiretwin::fit {

/// A value of another stage, which would explain the cells about as well as a fitted one does.
struct Rival {
  std::size_t fitted = 0;
  std::size_t other = 0;
  Vector point;  ///< The best fit, with `fitted` back at its prior and `other` slowed instead.
};

struct BestFit {
  Solution solution;
  std::vector<Rival> rivals;
};

/// `at_priors` holds the cells' rows before any fit.
BestFit best_fit(std::span<const Observation> cells, const std::vector<Row>& at_priors,
                 FitTrials& trials);

}  // namespace wiretwin::fit
