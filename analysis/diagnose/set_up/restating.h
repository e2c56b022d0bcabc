// Gives a print-out's rows other settings, and keeps their notes and the plan's warnings true.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "analysis/diagnose/faults.h"
#include "model/run/plan.h"

namespace wiretwin::diagnosing {

struct Restatement {
  Changes inferred;  ///< The figures tell these.
  Changes assumed;   ///< They are only the likeliest.
  /// If not empty, the platform only stands in for the machine.
  std::string why_undescribed;
  /// The platform stands in for the rows that do not fill the link.
  bool judges_only_full_rate = false;
};

/// As `with_changes`, but they may name a platform. Empty if they do not suit the cell.
std::optional<Setup> resolved(const Setup& setup, const Changes& changes, Catalog& catalog);

/// There is a restatement for each row.
Plan restated(Plan plan, std::span<const Restatement> restatements, Catalog& catalog);

}  // namespace wiretwin::diagnosing
