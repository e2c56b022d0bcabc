// Gathers a report's rows, and sets each measured one against a prediction.
#pragma once

#include <vector>

#include "analysis/report/report.h"

namespace wiretwin::reporting {

struct Judged {
  std::vector<Row> rows;             ///< Every input's, in order. Each has a status.
  std::vector<const Setup*> setups;  ///< Of those rows; they belong to the inputs.
  std::vector<Row> predictions;      ///< From the inputs, or simulated now.
  bool was_simulated = false;
  std::optional<double> tolerance_pct;
};

/// Throws InputError.
Judged judge(const std::vector<ReportInput>& inputs, const ReportOptions& options,
             const Backend& backend, const RunOptions& run_options);

}  // namespace wiretwin::reporting
