// The likely cause of each measured row that is not as it should be.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/run/backend.h"

namespace wiretwin {

struct Diagnoses {
  /// The measured rows, each with its judgement and its diagnosis.
  std::vector<Row> rows;
  /// For each row, the faults that its diagnosis names, likeliest first, as `faults.yaml` calls
  /// them.
  std::vector<std::vector<std::string>> suspects;
};

/// The backend simulates, on several threads at once. `tolerance_pct` is as for `compare`.
Diagnoses diagnose(const Plan& measured, const Backend& backend,
                   std::optional<double> tolerance_pct, const RunOptions& options);

bool has_cause(const Row& row);

/// For people: the answer, each cause once with its cells, and then the remarks on healthy cells.
std::string format_diagnoses(std::span<const Row> rows, std::size_t width = 0);

}  // namespace wiretwin
