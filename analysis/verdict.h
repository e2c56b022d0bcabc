// When a gap between a measurement and its prediction is a finding. A 90% interval misses one
// healthy cell in ten, so it cannot be the test.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "model/rows/row.h"

namespace wiretwin {

/// How a row's `reason` begins if it is one of a few slow sizes in a healthy sweep.
inline constexpr std::string_view kDip = "a dip";

/// A measured speed beside a predicted one and its interval, in logarithms of their ratios.
struct Deviation {
  bool is_inside() const { return -reach_below <= gap && gap <= reach_above; }
  /// How often a healthy cell lies as far out, on either side.
  double chance() const;
  /// For a cell that is judged by itself.
  bool is_telling_alone() const;

  double gap = 0;  ///< Negative if the measurement is the slower.
  double reach_below = 0;
  double reach_above = 0;
  double least_that_matters = 0;
};

/// The least gap that matters for that row, if the model puts its limit there.
double least_that_matters(const Row& measured, Stage limit);

/// Gives a verdict to each row that has a deviation.
void give_verdicts(std::span<Row> rows, std::span<const std::optional<Deviation>> deviations);

/// Whether nccl-tests' second timing of a judged row was healthy, and the first much slower.
bool recovered_in_place(const Row& row);

}  // namespace wiretwin
