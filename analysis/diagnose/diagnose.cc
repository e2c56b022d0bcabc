#include "analysis/diagnose/diagnose.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <utility>

#include "analysis/compare.h"
#include "analysis/diagnose/assessment.h"
#include "analysis/diagnose/evidence.h"
#include "analysis/diagnose/row_diagnosis.h"
#include "analysis/print_outs.h"
#include "analysis/size_sweeps.h"

namespace wiretwin {
namespace diagnosing {
namespace {

/// Places among the measurements, which get one diagnosis: a print-out's sweep, or any other row.
using Run = std::vector<std::size_t>;

/// `larger` is the row of the next size, if there is one.
Diagnosis of_dip(const Measurement& dip, const Measurement* larger) {
  double due = dip.predicted.speed;
  if (larger != nullptr) {
    // It need take no longer than that one.
    due = std::max(due, larger->measured.speed * dip.row.cell.payload.bits() /
                            larger->row.cell.payload.bits());
  }
  Diagnosis diagnosis = fault_book().readings.at("dip").words;
  diagnosis.cause.clear();
  diagnosis.evidence =
      fmt::format("{} This is {}. It costs {:.0f}% of the rate there.", standing_of(dip),
                  dip.row.judgement.reason, 100 * (1 - dip.measured.speed / due));
  return diagnosis;
}

/// A run is one machine in one state, so the size that tells most is diagnosed for all: the
/// largest, or a latency's smallest.
void examine(std::span<const Measurement> measurements, Run run, SimulationCache& trials,
             std::span<RankedDiagnosis> findings) {
  if (measurements[run.front()].measured.basis == Basis::rate) {
    std::ranges::reverse(run);
  }
  std::map<std::optional<Verdict>, std::size_t> leads;
  const bool is_healthy =
      std::ranges::none_of(run, [&](std::size_t i) { return is_finding(measurements[i].row); });
  const Measurement* last = nullptr;
  for (const std::size_t index : run) {
    const Measurement& measurement = measurements[index];
    const Measurement* const larger = std::exchange(last, &measurement);
    const bool is_at_fault = is_finding(measurement.row);
    if (!is_at_fault && measurement.row.judgement.reason.starts_with(kDip)) {
      findings[index].diagnosis =
          of_dip(measurement, measurement.row.cell.is_collective() ? larger : nullptr);
      continue;
    }
    if (!is_at_fault && !is_healthy) {
      continue;
    }
    const auto [lead, is_first] =
        leads.emplace(is_at_fault ? measurement.row.judgement.verdict : Verdict::ok, index);
    if (is_first) {
      findings[index] = diagnose_row(measurements, index, trials);
    } else if (is_at_fault) {
      findings[index] = findings[lead->second];
      findings[index].diagnosis.evidence =
          fmt::format("{} The row of {} has the evidence.", standing_of(measurement),
                      size_in_words(measurements[lead->second].row.cell.payload));
    }
  }
}

std::vector<RankedDiagnosis> examine_all(std::span<const Measurement> measurements,
                                         SimulationCache& trials, const RunOptions& options) {
  std::vector<Run> runs;
  std::map<std::size_t, std::size_t> run_of_sweep;
  for (std::size_t i = 0; i < measurements.size(); ++i) {
    const std::size_t run =
        is_print_out(measurements[i].row)
            ? run_of_sweep.emplace(measurements[i].sweep, runs.size()).first->second
            : runs.size();
    runs.resize(std::max(runs.size(), run + 1));
    runs[run].push_back(i);
  }
  std::vector<RankedDiagnosis> findings(measurements.size());
  std::atomic<std::size_t> next = 0;
  std::mutex progress_mutex;
  std::size_t done = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < runs.size(); i = next++) {
      examine(measurements, runs[i], trials, findings);
      if (options.on_progress) {
        const std::scoped_lock lock(progress_mutex);
        options.on_progress(++done, runs.size());
      }
    }
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t i = 1; i < std::min<std::size_t>(options.threads, runs.size()); ++i) {
    helpers.push_back(std::async(std::launch::async, work));
  }
  work();
  std::ranges::for_each(helpers, &std::future<void>::get);
  return findings;
}

/// For a row that the model has no figure for.
Diagnosis unsimulated(const Row& row) {
  if (row.judgement.verdict != Verdict::impossible) {
    return {.evidence = lack_of(row)};
  }
  Diagnosis diagnosis = fault_book().readings.at("impossible").words;
  diagnosis.evidence = row.judgement.reason;
  return diagnosis;
}

}  // namespace
}  // namespace diagnosing

Diagnoses diagnose(const Plan& measured, const Backend& backend,
                   std::optional<double> tolerance_pct, const RunOptions& options) {
  using namespace diagnosing;
  SimulationCache trials(backend);
  Plan judged = measured;
  std::vector<Assessment> assessments;
  assess_each(judged, predict_measured(measured, backend, options), trials, tolerance_pct,
              [&](Assessment found) { assessments.push_back(std::move(found)); });
  std::vector<Row>& rows = judged.rows;
  std::vector<std::size_t> sweep_of(rows.size(), rows.size());
  for (const SizeSweep& sweep : size_sweeps(rows)) {
    for (const std::size_t row : sweep) {
      sweep_of[row] = sweep.front();
    }
  }
  std::vector<Measurement> measurements;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (const std::optional<Measurement>& measurement = assessments[i].measurement) {
      measurements.emplace_back(*measurement).sweep = sweep_of[i];
      places.push_back(i);
    } else {
      rows[i].diagnosis = assessments[i].reading.value_or(unsimulated(rows[i]));
    }
  }
  std::vector<RankedDiagnosis> findings = examine_all(measurements, trials, options);
  std::vector<std::vector<std::string>> suspects(rows.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    rows[places[i]].diagnosis = std::move(findings[i].diagnosis);
    suspects[places[i]] = std::move(findings[i].suspects);
  }
  return {std::move(rows), std::move(suspects)};
}

bool has_cause(const Row& row) { return row.diagnosis && !row.diagnosis->cause.empty(); }

}  // namespace wiretwin
