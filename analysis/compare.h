// A verdict on each measured row.
#pragma once

#include <span>
#include <vector>

#include "model/backend.h"
#include "model/plan.h"
#include "model/row.h"

namespace wiretwin {

inline constexpr double kDefaultTolerancePct = 5;

/// One prediction for each distinct cell that has a figure to judge.
std::vector<Row> predict_measured(const Plan& measured, const Backend& backend,
                                  const RunOptions& options);

/// The measured rows, each with its judgement. A row is `ok` if its error is within
/// `tolerance_pct` or within its cell's standard deviation. Predictions are matched by their
/// settings, which must all be filled in; duration, repeats and seed may differ.
std::vector<Row> compare(const Plan& measured, std::span<const Row> predicted,
                         double tolerance_pct);

/// Whether a judged row failed, or differs from the model.
bool is_finding(const Row& row);

}  // namespace wiretwin
