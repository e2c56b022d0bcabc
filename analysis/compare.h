// A verdict on each measured row.
#pragma once

#include <span>
#include <vector>

#include "model/rows/row.h"
#include "model/run/backend.h"
#include "model/run/plan.h"

namespace wiretwin {

/// For a prediction that has no interval.
inline constexpr double kDefaultTolerancePct = 5;

/// The settings that decide a steady rate: all but the duration, the repeats and the seed.
std::string loose_identity(Cell cell);

/// Which ceiling the figure breaks, and what to check. Empty if the figure is possible.
std::string broken_ceiling(const Setup& setup, Rate measured);

/// The same for whichever figure the row is judged by.
std::string impossibility(const Setup& setup, const Row& measured);

/// One prediction for each distinct cell that has a figure to judge.
std::vector<Row> predict_measured(const Plan& measured, const Backend& backend,
                                  const RunOptions& options);
/// The same among the rows at those places.
std::vector<Row> predict_among(const Plan& measured, std::span<const std::size_t> places,
                               const Backend& backend, const RunOptions& options);

/// The measured rows, each with its judgement: as `verdict.h` gives it, or by `tolerance_pct` if
/// that is given. A row within its cell's standard deviation is `ok`. Predictions are matched by
/// their settings, which must all be filled in; duration, repeats and seed may differ.
std::vector<Row> compare(const Plan& measured, std::span<const Row> predicted,
                         std::optional<double> tolerance_pct);
/// The same without a copy of the rows.
void compare_in_place(Plan& measured, std::span<const Row> predicted,
                      std::optional<double> tolerance_pct);

/// Whether a judged row failed, or differs from the model.
bool is_finding(const Row& row);

}  // namespace wiretwin
