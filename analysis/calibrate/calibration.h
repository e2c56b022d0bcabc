// Fits a platform, and its profiles' costs, to measured cells.
//
//   const Calibration fitted = calibrate(measured, simulator, {});
//   output.write(format_platform(catalog.describe("platform", start), fitted, "runs.csv"));
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/run/backend.h"
#include "model/scenario/catalog.h"

namespace wiretwin {

/// Distinct cells. The time grows with their number, and more would add no certainty.
inline constexpr std::size_t kMostCalibrationCells = 2000;

struct CalibrationOptions {
  RunOptions run;
  /// The profiles whose costs a platform file can carry.
  std::vector<std::string_view> profiles;
  /// The starting platform describes some other machine, so its specifications are only priors.
  bool is_other_machine = false;
  /// If any are given, only values whose names begin so are fitted: `pcie.`, or `daqiri:tcp.`.
  std::vector<std::string_view> only;
};

struct FittedValue {
  std::string software;  ///< Empty for the platform's own.
  Provenance prior;
  double value = 0;
  double uncertainty_pct = 0;  ///< One standard deviation.
  /// Values that kept their priors, and whose errors this one absorbs.
  std::vector<std::string> stands_in_for;
};

/// An override that all the cells share, so that the fit holds only with it.
struct GivenValue {
  std::string software;  ///< Empty for the platform's own.
  std::string name;
  Value value;
};

/// Absolute errors in percent, of cells that a fit had not seen.
struct HeldOut {
  std::string_view setting;
  std::size_t groups = 0;
  std::vector<double> errors;
  std::vector<Row> rows;           ///< Those cells' predictions.
  std::vector<std::size_t> cells;  ///< And their places among the fit's cells.
};

struct Suggestion {
  std::vector<std::string> settings;  ///< `NAME=VALUE` words.
  std::string stage;                  ///< What would limit it, and so be measured.
};

struct Calibration {
  std::string start;  ///< The platform that gave the priors.
  bool is_other_machine = false;
  std::map<std::string, Count> left_out;  ///< How many, by the reason.
  std::vector<std::string> warnings;
  std::vector<std::string> outliers;

  std::vector<GivenValue> given;
  std::vector<FittedValue> fitted;
  std::vector<std::string> inseparable;  ///< They move some cell, but too little or as others do.
  std::vector<std::string> unseen;       ///< They limit no cell.

  std::vector<double> errors_before;  ///< Absolute, in percent, for each cell that was used.
  std::vector<double> errors_after;
  std::vector<HeldOut> held_out;
  std::vector<FittedCells> fitted_cells;
  Figure link_error_pct;
  std::vector<Suggestion> next_cells;
};

/// All rows must name one platform. Throws InputError if they do not, or if none is usable.
Calibration calibrate(const Plan& measured, const Backend& backend,
                      const CalibrationOptions& options);

/// Puts the fitted values into the description, and credits them to `source`.
void apply_calibration(Description& description, const Calibration& calibration,
                       const std::string& source);

/// A platform file that holds just that, over `base` if one is named.
std::string format_description(Description description, const std::string& title,
                               const std::string& base);

/// A whole platform file: `start` with the fitted values, which are credited to `source`.
std::string format_platform(Description start, const Calibration& calibration,
                            const std::string& source);

/// What was used, fitted and kept, how well it predicts, and what to measure next.
std::string format_report(const Calibration& calibration);

}  // namespace wiretwin
