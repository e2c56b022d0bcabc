#include "analysis/report/data/judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "analysis/campaign/matching.h"
#include "analysis/compare.h"
#include "analysis/diagnose/assessment.h"

namespace wiretwin::reporting {
namespace {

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

Judged gather(const std::vector<ReportInput>& inputs) {
  Judged judged;
  for (const auto& [path, plan] : inputs) {
    if (std::ranges::none_of(plan.rows, [](const Row& row) {
          return row.outcome.status || has_figure(row.outcome);
        })) {
      throw InputError({path},
                       "nothing to report; expected a column named gbps, time_us or status. "
                       "`predict` or `measure` turns cells into results");
    }
    if (std::ssize(judged.rows) + std::ssize(plan.rows) > kCellLimit) {
      throw InputError({path},
                       fmt::format("with this file, more than the limit of {} rows", kCellLimit));
    }
    for (std::size_t i = 0; i < plan.rows.size(); ++i) {
      judged.rows.emplace_back(plan.rows[i]).outcome.status = status_of(plan.rows[i].outcome);
      judged.setups.push_back(&plan.setups[i]);
    }
  }
  return judged;
}

}  // namespace

Judged judge(const std::vector<ReportInput>& inputs, const ReportOptions& options,
             const Backend& backend, const RunOptions& run_options) {
  Judged judged = gather(inputs);
  judged.tolerance_pct = options.tolerance_pct;
  // `--set` makes other cells of the rows, for which a recorded prediction does not hold.
  const auto is_compared = [&](const Row& row) {
    return options.assignments.empty() &&
           (row.judgement.predicted_gbps || row.judgement.predicted_time_us ||
            row.judgement.predicted_latency_p50_us);
  };
  Plan measured;
  Plan unpredicted;
  bool has_predictions = false;
  for (std::size_t i = 0; i < judged.rows.size(); ++i) {
    const Row& row = judged.rows[i];
    if (is_prediction(row.outcome)) {
      judged.predictions.push_back(row);
      has_predictions = true;
      continue;
    }
    measured.rows.push_back(row);
    measured.setups.push_back(*judged.setups[i]);
    if (is_compared(row)) {
      judged.predictions.push_back(recorded_prediction(row));
    } else if (!options.no_predict) {
      unpredicted.rows.push_back(row);
      unpredicted.setups.push_back(*judged.setups[i]);
    }
  }
  if (!has_predictions) {
    std::vector<Row> simulated = predict_measured(unpredicted, backend, run_options);
    judged.was_simulated = !simulated.empty();
    std::ranges::move(simulated, std::back_inserter(judged.predictions));
  }

  std::vector<Row> compared =
      judged.was_simulated ? assess(measured, judged.predictions, backend, options.tolerance_pct)
                           : compare(measured, judged.predictions, options.tolerance_pct);
  auto next = compared.begin();
  for (Row& row : judged.rows) {
    if (is_prediction(row.outcome)) {
      row.judgement = {};
      continue;
    }
    Judgement& fresh = (next++)->judgement;
    if (options.tolerance_pct || !is_compared(row) || !row.judgement.verdict) {
      fresh.baseline_gbps = row.judgement.baseline_gbps;
      fresh.change_pct = row.judgement.change_pct;
      row.judgement = std::move(fresh);
    }
    // Whatever figure it left, it cannot agree with the model.
    if (row.outcome.has_failed()) {
      row.judgement.verdict = Verdict::unchecked;
      row.judgement.error_pct.reset();
    }
  }
  return judged;
}

}  // namespace wiretwin::reporting
