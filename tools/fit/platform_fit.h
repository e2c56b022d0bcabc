// Fits one built-in platform by its recipe, and finds its errors on each data set.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/fit/recipes.h"

namespace wiretwin::fitting {

/// What `compare` says of healthy rows, with each size left out of the fit.
struct VerdictCounts {
  std::ptrdiff_t rows = 0;
  std::ptrdiff_t not_ok = 0;
  std::ptrdiff_t findings = 0;
  std::ptrdiff_t slow_at_two_thirds = 0;
};

/// Absolute errors in percent, one for each row.
struct DataSetErrors {
  std::string_view title;
  std::vector<double> left_out;  ///< Empty if its step has only one size.
  std::vector<double> fitted;    ///< Empty if it is in no fit.
  /// In points, of the rows that tell their loss, with the whole fit.
  std::vector<double> of_loss;
};

struct PlatformFit {
  Recipe recipe;
  std::string yaml;  ///< Only what was fitted, over the priors as its base.
  std::size_t fitted_values = 0;
  std::vector<DataSetErrors> errors;
  std::map<std::string_view, VerdictCounts> verdicts;  ///< By file.
  std::string report;                                  ///< What `calibrate` says of each step.
};

/// It sees no built-in platform, so an earlier fit has no say in this one. Throws InputError.
PlatformFit fit_platform(const Recipe& recipe, const std::filesystem::path& measured_folder);

}  // namespace wiretwin::fitting
