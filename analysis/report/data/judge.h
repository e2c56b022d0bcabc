// Gathers a report's rows, and sets each measured one against a prediction.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "analysis/report/report.h"

namespace wiretwin::reporting {

/// One input's place among the rows.
struct InputFile {
  std::string path;
  std::size_t first = 0;
  std::size_t count = 0;
};

struct Judged {
  std::span<const Row> rows_of(const InputFile& file) const {
    return std::span(plan.rows).subspan(file.first, file.count);
  }

  Plan plan;  ///< Every input's rows, in order. Each has a status.
  std::vector<InputFile> files;
  std::vector<Row> predictions;  ///< For the measured rows: from the inputs, or simulated now.
  bool has_predicted_rows = false;
  bool was_simulated = false;
  /// The first few cells whose queues change with time, simulated with their timelines.
  std::map<std::size_t, Row> traced;
  std::optional<double> tolerance_pct;
};

/// Throws InputError.
Judged judge(std::vector<ReportInput> inputs, const ReportOptions& options, const Backend& backend,
             const RunOptions& run_options);

}  // namespace wiretwin::reporting
