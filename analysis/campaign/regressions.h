// Judges measurements against earlier ones.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/run/plan.h"

namespace wiretwin {

/// Whether `compare`'s second file holds measurements rather than predictions. Throws InputError
/// if it holds both, or if the predictions came first.
bool is_baseline(const Plan& second, const Plan& first);

struct Regressions {
  std::vector<Row> rows;
  std::string summary;
  /// A row is `slow` or `impossible`, or it failed; or a cell is missing; or no row could be
  /// compared.
  bool found = false;
};

/// A cell is `slow` or `fast` if its mean moved by more than the tolerance and by more than three
/// standard errors. It is also `slow` if its loss or its latency has grown. Pending figures count
/// on neither side. Outliers stay out of both means, and are judged by their own figures.
Regressions find_regressions(const Plan& measured, const Plan& baseline,
                             std::optional<double> tolerance_pct);

}  // namespace wiretwin
