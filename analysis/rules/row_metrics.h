// wiretwin's own rows as nodes and metrics, and as a baseline.
#pragma once

#include <span>
#include <string>

#include "analysis/rules/metrics.h"
#include "model/run/backend.h"

namespace wiretwin::rules {

/// The cells must have all their settings.
NodeMetrics results_of(std::span<const Row> rows, const std::string& source);

/// For each metric of `rows`, the median of what `reference` has for the same cells.
Baseline baseline_of(std::span<const Row> rows, std::span<const Row> reference,
                     const std::string& source);

/// The same, from a prediction of each cell.
Baseline predicted_baseline(const Plan& plan, const Backend& model, const RunOptions& options);

}  // namespace wiretwin::rules
