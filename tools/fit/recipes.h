// Which published cells each built-in platform is fitted to, and which values they may move.
#pragma once

#include <string_view>
#include <vector>

#include "model/rows/row.h"

namespace wiretwin::fitting {

/// Some rows of a file in scenarios/measured. Only those of the recipe's platform count.
struct DataSet {
  std::string_view title;
  std::string_view file;
  bool (*holds)(const Row& row) = nullptr;  ///< Null takes all.
  /// If not, it had a fault or was timed in another way, so its verdicts are not counted.
  bool is_healthy = true;
};

/// One run of `calibrate`, from the priors and what the steps before it fitted.
struct FitStep {
  std::vector<DataSet> data;
  std::vector<std::string_view> moves;  ///< As `CalibrationOptions::only`.
};

struct Recipe {
  std::string_view platform;
  std::string_view machine;
  std::vector<FitStep> steps;
  std::vector<DataSet> unfitted;  ///< Predicted, but in no fit.
};

std::vector<Recipe> recipes();

}  // namespace wiretwin::fitting
