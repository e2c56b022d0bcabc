// Simulates the observed cells with other values in place of the platform's and the profiles'.
// A point holds, for each unknown, the logarithm of its value over its prior.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/calibrate/calibration.h"
#include "analysis/calibrate/least_squares.h"
#include "analysis/calibrate/observations.h"
#include "model/run/backend.h"

namespace wiretwin::fit {

struct Unknown {
  /// Within its physical bounds.
  double value_at(double coordinate) const;
  /// The sign of a step that slows its stage.
  double slower() const;
  /// Whether the cell uses it, does not override it, and really passed the part that it describes.
  bool applies_to(const Observation& cell) const;
  /// With the profile's name before it, if it is a profile's.
  std::string full_name() const;

  std::string software;  ///< Empty for the platform's.
  Provenance prior;
  double prior_sigma = 0;
};

/// The continuous values that decide some stage's speed, and that the options let a fit move.
std::vector<Unknown> unknowns_of(std::span<const Observation> cells,
                                 const CalibrationOptions& options);

/// The point's squared distance from the priors, in their standard deviations.
double prior_cost(std::span<const Unknown> unknowns, const Vector& point);

/// A cell, and the point to simulate it at.
struct FitTrial {
  const Observation* cell;
  const Vector* point;
};

class FitTrials {
 public:
  FitTrials(std::vector<Unknown> unknowns, const Backend& backend, RunOptions options,
            std::size_t expected_runs);

  const std::vector<Unknown>& unknowns() const { return unknowns_; }
  std::vector<Row> run(std::span<const FitTrial> trials);
  std::vector<Row> run_all(std::span<const Observation> cells, const Vector& point);
  /// Completes the progress report.
  void finish() const;

 private:
  std::vector<Unknown> unknowns_;
  const Backend& backend_;
  RunOptions options_;
  std::size_t expected_runs_;
  std::size_t runs_ = 0;
};

}  // namespace wiretwin::fit
