// Whether a run is healthy. `compare`, `report` and `diagnose` all ask here, so they agree.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "analysis/diagnose/measurement.h"
#include "model/run/backend.h"

namespace wiretwin {

/// As `compare`, but a row is also a finding if its counters or its own settings show a fault.
std::vector<Row> assess(const Plan& measured, std::span<const Row> predicted,
                        const Backend& backend, std::optional<double> tolerance_pct);
/// The same without a copy of the rows.
void assess_in_place(Plan& measured, std::span<const Row> predicted, const Backend& backend,
                     std::optional<double> tolerance_pct);

namespace diagnosing {

struct Assessment {
  /// If the row shows its cause by itself.
  std::optional<Diagnosis> reading;
  /// Otherwise, if the model has a figure for it. It refers to the plan.
  std::optional<Measurement> measurement;
};

/// Gives the rows their verdicts, and hands `take` what it found of each, in order.
void assess_each(Plan& measured, std::span<const Row> predicted, SimulationCache& trials,
                 std::optional<double> tolerance_pct, const std::function<void(Assessment)>& take);

}  // namespace diagnosing
}  // namespace wiretwin
