// Whether a run is healthy. `compare`, `report` and `diagnose` all ask here, so they agree.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/diagnose/measurement.h"
#include "model/run/backend.h"

namespace wiretwin {

/// As `compare`, but a row is also a finding if its counters or its own settings show a fault.
std::vector<Row> assess(const Plan& measured, std::span<const Row> predicted,
                        const Backend& backend, std::optional<double> tolerance_pct);

namespace diagnosing {

/// The plan must outlive it. Each list has an entry for each of its rows.
struct Assessment {
  std::vector<Row> rows;
  /// For the rows that show their cause by themselves.
  std::vector<std::optional<Diagnosis>> readings;
  /// For the others, if the model has a figure for them. They refer to `rows`.
  std::vector<std::optional<Measurement>> measurements;
};

Assessment assessment_of(const Plan& measured, std::span<const Row> predicted,
                         SimulationCache& trials, std::optional<double> tolerance_pct);

}  // namespace diagnosing
}  // namespace wiretwin
