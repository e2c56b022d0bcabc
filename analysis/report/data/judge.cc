#include "analysis/report/data/judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "analysis/campaign/matching.h"
#include "analysis/compare.h"
#include "analysis/diagnose/assessment.h"

namespace wiretwin::reporting {
namespace {

constexpr std::size_t kMostTraced = 4;
constexpr Count kTracedSlices = 40'000;

bool has_figure(const Outcome& outcome) {
  return outcome.gbps || outcome.time_us || outcome.busbw_gbps || outcome.latency_p50_us;
}

/// The simulator's figure is a prediction, whatever its row says.
Status status_of(const Outcome& outcome) {
  if (!has_figure(outcome)) {
    return outcome.status.value_or(Status::pending);
  }
  return is_prediction(outcome) ? Status::predicted : outcome.status.value_or(Status::measured);
}

/// The prediction that `compare` left in the row.
Row recorded_prediction(const Row& row) {
  const Judgement& judgement = row.judgement;
  return {.cell = row.cell,
          .outcome = {.status = Status::predicted,
                      .gbps = judgement.predicted_gbps,
                      .gbps_low = judgement.predicted_gbps_low,
                      .gbps_high = judgement.predicted_gbps_high,
                      .loss_pct = judgement.predicted_loss_pct,
                      .latency_p50_us = judgement.predicted_latency_p50_us,
                      .time_us = judgement.predicted_time_us,
                      .time_us_low = judgement.predicted_time_us_low,
                      .time_us_high = judgement.predicted_time_us_high,
                      .bottleneck = judgement.predicted_bottleneck,
                      .note = judgement.predicted_note,
                      .latency_p50_us_low = judgement.predicted_latency_p50_us_low,
                      .latency_p50_us_high = judgement.predicted_latency_p50_us_high}};
}

Judged gather(std::vector<ReportInput> inputs) {
  Judged judged;
  for (auto& [path, plan] : inputs) {
    if (std::ranges::none_of(plan.rows, [](const Row& row) {
          return row.outcome.status || has_figure(row.outcome);
        })) {
      throw InputError({path},
                       "nothing to report; expected a column named gbps, time_us or status. "
                       "`predict` or `measure` turns cells into results");
    }
    if (std::ssize(judged.plan.rows) + std::ssize(plan.rows) > kCellLimit) {
      throw InputError({path},
                       fmt::format("with this file, more than the limit of {} rows", kCellLimit));
    }
    judged.files.push_back({path, judged.plan.rows.size(), plan.rows.size()});
    if (judged.plan.rows.empty()) {
      judged.plan = std::move(plan);
    } else {
      std::ranges::move(plan.rows, std::back_inserter(judged.plan.rows));
      std::ranges::move(plan.setups, std::back_inserter(judged.plan.setups));
    }
  }
  for (Row& row : judged.plan.rows) {
    row.outcome.status = status_of(row.outcome);
    judged.has_predicted_rows |= is_prediction(row.outcome);
  }
  return judged;
}

/// `--set` makes other cells of the rows, for which a recorded prediction does not hold.
bool is_compared(const Row& row, const ReportOptions& options) {
  return options.assignments.empty() &&
         (row.judgement.predicted_gbps || row.judgement.predicted_time_us ||
          row.judgement.predicted_latency_p50_us);
}

/// What `compare` left in the rows and, if `simulates`, the model's figures for the other cells.
void add_predictions(const Plan& measured, bool simulates, const ReportOptions& options,
                     const Backend& backend, const RunOptions& run_options, Judged& judged) {
  std::vector<std::size_t> unpredicted;
  std::set<std::pair<bool, std::string>> seen;
  for (std::size_t i = 0; i < measured.rows.size(); ++i) {
    const Row& row = measured.rows[i];
    const bool is_recorded = is_compared(row, options);
    const bool is_wanted = is_recorded || (simulates && speed_of(row, basis_of(row)));
    if (!is_wanted ||
        !seen.emplace(is_recorded,
                      identity(row.cell) + (basis_of(row) == Basis::rate ? "" : "latency"))
             .second) {
      continue;
    }
    if (is_recorded) {
      judged.predictions.push_back(recorded_prediction(row));
    } else {
      unpredicted.push_back(i);
    }
  }
  std::vector<Row> simulated = predict_among(measured, unpredicted, backend, run_options);
  judged.was_simulated = !simulated.empty();
  simulated.insert(simulated.begin(), std::move_iterator(judged.predictions.begin()),
                   std::move_iterator(judged.predictions.end()));
  judged.predictions = std::move(simulated);
}

/// A compared row keeps its verdict, and any row its place against a baseline.
void give_judgements(Plan& measured, const Judged& judged, const ReportOptions& options,
                     const Backend& backend) {
  std::vector<std::pair<std::size_t, Judgement>> earlier;
  for (std::size_t i = 0; i < measured.rows.size(); ++i) {
    if (const Judgement& own = measured.rows[i].judgement; own.verdict || own.baseline_gbps) {
      earlier.emplace_back(i, own);
    }
  }
  if (judged.was_simulated) {
    assess_in_place(measured, judged.predictions, backend, options.tolerance_pct);
  } else {
    compare_in_place(measured, judged.predictions, options.tolerance_pct);
  }
  for (auto& [index, old] : earlier) {
    Row& row = measured.rows[index];
    std::swap(row.judgement, old);
    if (options.tolerance_pct || !is_compared(row, options) || !row.judgement.verdict) {
      old.baseline_gbps = row.judgement.baseline_gbps;
      old.change_pct = row.judgement.change_pct;
      row.judgement = std::move(old);
    }
  }
  for (Row& row : measured.rows) {
    // Whatever figure it left, it cannot agree with the model.
    if (row.outcome.has_failed()) {
      row.judgement.verdict = Verdict::unchecked;
      row.judgement.error_pct.reset();
    }
  }
}

/// The measured rows are judged apart, against the predicted ones alone.
void judge_beside_predicted_rows(Judged& judged, const ReportOptions& options,
                                 const Backend& backend) {
  Plan measured;
  for (std::size_t i = 0; i < judged.plan.rows.size(); ++i) {
    if (Row& row = judged.plan.rows[i]; is_prediction(row.outcome)) {
      row.judgement = {};
    } else {
      measured.rows.push_back(row);
      measured.setups.push_back(judged.plan.setups[i]);
    }
  }
  if (measured.rows.empty()) {
    return;
  }
  std::ranges::copy_if(judged.plan.rows, std::back_inserter(judged.predictions), is_prediction,
                       &Row::outcome);
  add_predictions(measured, false, options, backend, {}, judged);
  give_judgements(measured, judged, options, backend);
  auto next = measured.rows.begin();
  for (Row& row : judged.plan.rows) {
    if (!is_prediction(row.outcome)) {
      row.judgement = std::move(next++->judgement);
    }
  }
}

void trace_uneven_cells(Judged& judged, const Backend& backend, const RunOptions& run_options) {
  Plan uneven;
  std::vector<std::size_t> places;
  std::set<std::string> seen;
  for (std::size_t i = 0; i < judged.plan.rows.size() && places.size() < kMostTraced; ++i) {
    const Row& row = judged.plan.rows[i];
    if ((row.cell.has_bursts() || row.cell.has_stalls() || row.cell.has_traffic_file()) &&
        row.cell.flow == 0 && has_figure(row.outcome) && seen.insert(identity(row.cell)).second) {
      places.push_back(i);
      uneven.rows.push_back({.cell = row.cell});
      Setup& setup = uneven.setups.emplace_back(judged.plan.setups[i]);
      setup.trace_slices = kTracedSlices;
      setup.lists_flows = false;
    }
  }
  std::vector<Row> traced = run_plan(uneven, backend, run_options);
  for (std::size_t i = 0; i < places.size(); ++i) {
    judged.traced[places[i]] = std::move(traced[i]);
  }
}

}  // namespace

Judged judge(std::vector<ReportInput> inputs, const ReportOptions& options, const Backend& backend,
             const RunOptions& run_options) {
  Judged judged = gather(std::move(inputs));
  judged.tolerance_pct = options.tolerance_pct;
  if (judged.has_predicted_rows) {
    judge_beside_predicted_rows(judged, options, backend);
  } else {
    add_predictions(judged.plan, !options.no_predict, options, backend, run_options, judged);
    give_judgements(judged.plan, judged, options, backend);
  }
  if (!options.no_predict) {
    trace_uneven_cells(judged, backend, run_options);
  }
  return judged;
}

}  // namespace wiretwin::reporting
