#include "analysis/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <string>

#include "analysis/outliers.h"
#include "analysis/print_outs.h"
#include "analysis/statistics.h"
#include "analysis/verdict.h"
#include "model/network/ceilings.h"
#include "model/scenario/settings.h"

namespace wiretwin {
namespace {

/// Cells are planned this many at a time, since a plan takes more memory than its results.
constexpr std::size_t kBatchCells = 512;

/// A figure that can be judged, and the columns that go with it.
struct JudgedColumns {
  Figure Outcome::* low;
  Figure Outcome::* high;
  Figure Judgement::* predicted;
  bool is_time;
};

JudgedColumns columns_for(const Cell& cell, Basis basis) {
  if (basis == Basis::latency) {
    return {&Outcome::latency_p50_us_low, &Outcome::latency_p50_us_high,
            &Judgement::predicted_latency_p50_us, true};
  }
  if (cell.is_collective()) {
    return {&Outcome::time_us_low, &Outcome::time_us_high, &Judgement::predicted_time_us, true};
  }
  return {&Outcome::gbps_low, &Outcome::gbps_high, &Judgement::predicted_gbps, false};
}

/// What is judged: a stream's rate or latency, or a collective's time.
Figure figure_of(const Row& row, Basis basis) {
  if (basis == Basis::latency) {
    return row.outcome.latency_p50_us;
  }
  const Figure rate = rate_of(row);
  if (!row.cell.is_collective()) {
    return rate;
  }
  return rate > 0 ? Figure(row.cell.payload.bits() / 1e3 / rate.value_or(0)) : std::nullopt;
}

Figure figure_of(const Row& row) { return figure_of(row, basis_of(row)); }

/// All predictions of one cell.
struct Prediction {
  Figure mean_of(Basis basis) const {
    std::vector<double> figures;
    for (const Row* const row : rows) {
      if (const Figure figure = figure_of(*row, basis)) {
        figures.push_back(*figure);
      }
    }
    return figures.empty() ? std::nullopt : Figure(rounded_figure(mean(figures)));
  }
  /// The first with that figure, or else the last.
  const Outcome& telling(Basis basis) const {
    return (*std::find_if(rows.begin(), rows.end() - 1,
                          [&](const Row* row) { return figure_of(*row, basis).has_value(); }))
        ->outcome;
  }

  std::vector<const Row*> rows;
};

class Predictions {
 public:
  explicit Predictions(std::span<const Row> rows) {
    for (const Row& row : rows) {
      by_cell_[identity(row.cell)].rows.push_back(&row);
      by_cell_[loose_identity(row.cell)].rows.push_back(&row);
    }
  }

  const Prediction* find(const Cell& cell) const {
    auto found = by_cell_.find(identity(cell));
    if (found == by_cell_.end()) {
      found = by_cell_.find(loose_identity(cell));
    }
    return found == by_cell_.end() ? nullptr : &found->second;
  }

 private:
  std::map<std::string, Prediction> by_cell_;
};

Judgement unchecked(std::string reason) {
  return {.verdict = Verdict::unchecked, .reason = std::move(reason)};
}

Judgement without_a_figure(const Row& row) {
  if (row.outcome.has_failed()) {
    return unchecked("the run failed");
  }
  if (find_named(row.extras, "latency_mean_us") != nullptr) {
    return unchecked("only a mean latency; run perftest without -D for the median");
  }
  return unchecked(row.cell.is_collective() ? "no time_us figure" : "no gbps figure");
}

/// The model's figures, beside those that the row has.
Judgement predictions_for(const Row& row, const Prediction& prediction) {
  const Outcome& outcome = prediction.telling(basis_of(row));
  Judgement judgement{.predicted_loss_pct = outcome.loss_pct,
                      .predicted_bottleneck = outcome.bottleneck,
                      .predicted_note = outcome.note};
  if (basis_of(row) == Basis::rate) {
    judgement.*columns_for(row.cell, Basis::rate).predicted = prediction.mean_of(Basis::rate);
    judgement.predicted_gbps_low = outcome.gbps_low;
    judgement.predicted_gbps_high = outcome.gbps_high;
    judgement.predicted_time_us_low = outcome.time_us_low;
    judgement.predicted_time_us_high = outcome.time_us_high;
  }
  if (row.outcome.latency_p50_us) {
    judgement.predicted_latency_p50_us = prediction.mean_of(Basis::latency);
    judgement.predicted_latency_p50_us_low = outcome.latency_p50_us_low;
    judgement.predicted_latency_p50_us_high = outcome.latency_p50_us_high;
  }
  return judgement;
}

/// A stream's latency is all queueing, and thousands of times that of a message alone. Results of
/// format version 1 give perftest's latency tests as `one-way`.
bool may_be_ping_pong(const Setup& setup, const Row& row) {
  const bool is_stream = setup.is_stated("direction") || row.cell.is_paced();
  return basis_of(row) == Basis::latency && !row.cell.is_ping_pong() &&
         (!is_stream || row.outcome.source == "perftest");
}

/// A row's judgement so far. If it has a deviation, the verdict depends on the other rows.
struct OpenJudgement {
  Judgement judgement;
  std::optional<Deviation> deviation;
};

OpenJudgement against_model(const Row& row, double measured, double spread,
                            const Prediction* prediction, std::optional<double> tolerance_pct) {
  const Basis basis = basis_of(row);
  if (prediction == nullptr) {
    return {unchecked("no prediction has these settings")};
  }
  const Outcome& outcome = prediction->telling(basis);
  const JudgedColumns columns = columns_for(row.cell, basis);
  Judgement judgement = predictions_for(row, *prediction);
  const Figure predicted = judgement.*columns.predicted;
  if (!predicted) {
    return {unchecked(outcome.note.empty() ? "the prediction has no figure" : outcome.note)};
  }
  const double error = *predicted - measured;
  judgement.verdict = (error > 0) != columns.is_time ? Verdict::slow : Verdict::fast;
  if (const double error_pct = 100 * error / measured; std::isfinite(error_pct)) {
    judgement.error_pct = rounded_figure(error_pct);
  }
  const double low = (outcome.*columns.low).value_or(0);
  const double high = (outcome.*columns.high).value_or(0);
  const bool by_interval = !tolerance_pct && low > 0 && high > 0 && *predicted > 0;
  const auto is_within = [&](double most) {
    return rounded_figure(std::abs(error)) <= rounded_figure(most);
  };
  if (by_interval && measured > 0 &&
      (!is_within(spread) || (low <= measured && measured <= high))) {
    const double down = std::max(0.0, std::log(*predicted / low));
    const double up = std::max(0.0, std::log(high / *predicted));
    const double ratio = std::log(measured / *predicted);
    const double least = least_that_matters(row, outcome.limit());
    return {judgement, columns.is_time ? Deviation{-ratio, up, down, least}
                                       : Deviation{ratio, down, up, least}};
  }
  if (!by_interval && is_within(measured * tolerance_pct.value_or(kDefaultTolerancePct) / 100)) {
    judgement.verdict = Verdict::ok;
  } else if (is_within(spread)) {
    judgement.verdict = Verdict::ok;
    judgement.reason = fmt::format("beyond the {}, but within the cell's own spread",
                                   by_interval ? "interval" : "tolerance");
  }
  return {judgement};
}

std::string repeat_key(const Row& row) {
  return identity(row.cell) + (basis_of(row) == Basis::latency ? " latency" : "");
}

/// An outlier, or a run that failed, gave nothing or gave the impossible, must not excuse others.
std::map<std::string, double> spread_of_repeats(const Plan& measured,
                                                const std::vector<bool>& outliers) {
  std::map<std::string, std::vector<double>> repeats;
  for (std::size_t i = 0; i < measured.rows.size(); ++i) {
    const Row& row = measured.rows[i];
    if (figure_of(row) > 0 && !outliers[i] && !row.outcome.has_failed() &&
        impossibility(measured.setups[i], row).empty()) {
      repeats[repeat_key(row)].push_back(figure_of(row).value_or(0));
    }
  }
  std::map<std::string, double> spreads;
  for (const auto& [cell, figures] : repeats) {
    spreads[cell] = standard_deviation(figures);
  }
  return spreads;
}

}  // namespace

std::string loose_identity(Cell cell) {
  cell.duration = {};
  cell.repeats = 0;
  cell.seed = 0;
  return identity(cell);
}

std::string broken_ceiling(const Setup& setup, Rate measured) {
  const Ceilings ceilings = ceilings_of(setup);
  if (measured <= ceilings.lowest() * kCeilingMargin) {
    return {};
  }
  if (setup.cell.is_collective()) {
    return fmt::format(
        "{} alone needs {:.6g} us for this; check {}, and how many GPUs share a host (node.gpus)",
        ceilings.wire <= ceilings.pcie ? "the wire" : "PCIe",
        to_microseconds(ceilings.lowest().time_for(setup.cell.payload)),
        ceilings.wire <= ceilings.pcie ? "link_gbps" : "rails");
  }
  return ceilings.wire <= ceilings.pcie
             ? fmt::format(
                   "the wire carries at most {:.2f} Gb/s of this traffic; check link_gbps, "
                   "and that the traffic crossed the cable",
                   ceilings.wire.in_gbps())
             : fmt::format(
                   "PCIe carries at most {:.2f} Gb/s of this traffic; check rails, "
                   "pcie_gen and pcie_lanes",
                   ceilings.pcie.in_gbps());
}

std::string impossibility(const Setup& setup, const Row& measured) {
  if (basis_of(measured) == Basis::rate) {
    return broken_ceiling(setup,
                          Rate::gbps(rate_of(measured).value_or(0) * sustained_share(measured)));
  }
  // No message is there before its last byte has crossed the link.
  const double least_us = to_microseconds(ceilings_of(setup).lowest().time_for(setup.cell.payload));
  return measured.outcome.latency_p50_us.value_or(0) * kCeilingMargin < least_us
             ? fmt::format(
                   "the wire and PCIe alone need {:.6g} us for a message of this size; check "
                   "link_gbps and payload_bytes",
                   least_us)
             : "";
}

std::vector<Row> predict_among(const Plan& measured, std::span<const std::size_t> places,
                               const Backend& backend, const RunOptions& options) {
  std::vector<std::size_t> distinct;
  std::set<std::string> seen;
  std::ranges::copy_if(places, std::back_inserter(distinct), [&](std::size_t place) {
    const Row& row = measured.rows[place];
    return figure_of(row) && lack_of(row).empty() && seen.insert(identity(row.cell)).second;
  });
  std::vector<Row> predicted;
  predicted.reserve(distinct.size());
  RunOptions of_batch = options;
  if (options.on_progress) {
    of_batch.on_progress = [&](std::size_t done, std::size_t /*total*/) {
      options.on_progress(predicted.size() + done, distinct.size());
    };
  }
  if (options.on_slow_cell) {
    of_batch.on_slow_cell = [&](std::size_t done, std::size_t /*total*/, double share) {
      options.on_slow_cell(predicted.size() + done, distinct.size(), share);
    };
  }
  while (predicted.size() < distinct.size()) {
    Plan batch;
    for (std::size_t i = predicted.size(); i < distinct.size() && batch.rows.size() < kBatchCells;
         ++i) {
      batch.rows.push_back({.cell = measured.rows[distinct[i]].cell});
      batch.setups.push_back(measured.setups[distinct[i]]);
    }
    std::ranges::move(run_plan(batch, backend, of_batch), std::back_inserter(predicted));
  }
  return predicted;
}

std::vector<Row> predict_measured(const Plan& measured, const Backend& backend,
                                  const RunOptions& options) {
  std::vector<std::size_t> places(measured.rows.size());
  std::iota(places.begin(), places.end(), 0);
  return predict_among(measured, places, backend, options);
}

std::vector<Row> compare(const Plan& measured, std::span<const Row> predicted,
                         std::optional<double> tolerance_pct) {
  Plan judged = measured;
  compare_in_place(judged, predicted, tolerance_pct);
  return std::move(judged.rows);
}

void compare_in_place(Plan& measured, std::span<const Row> predicted,
                      std::optional<double> tolerance_pct) {
  const Predictions predictions(predicted);
  const std::vector<bool> outliers = find_outliers(measured.rows);
  std::map<std::string, double> spreads = spread_of_repeats(measured, outliers);
  std::vector<Row>& rows = measured.rows;
  std::vector<std::optional<Deviation>> deviations(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Row& row = rows[i];
    const Figure figure = figure_of(row);
    if (std::string lack = lack_of(row); !figure || !lack.empty()) {
      row.judgement = figure ? unchecked(std::move(lack)) : without_a_figure(row);
      continue;
    }
    const bool is_stated = basis_of(row) == Basis::rate && row.outcome.gbps_std;
    const double spread = is_stated ? row.outcome.gbps_std.value_or(0) : spreads[repeat_key(row)];
    OpenJudgement comparison =
        may_be_ping_pong(measured.setups[i], row)
            ? OpenJudgement{unchecked(
                  "for the latency of one message at a time, give --set direction=ping-pong")}
            : against_model(row, *figure, spread, predictions.find(row.cell), tolerance_pct);
    row.judgement = std::move(comparison.judgement);
    row.judgement.outlier = outliers[i];
    if (std::string why = impossibility(measured.setups[i], row); !why.empty()) {
      row.judgement.verdict = Verdict::impossible;
      row.judgement.reason = std::move(why);
    } else {
      deviations[i] = comparison.deviation;
    }
  }
  give_verdicts(rows, deviations);
}

bool is_finding(const Row& row) {
  return row.outcome.has_failed() ||
         (row.judgement.verdict != Verdict::ok && row.judgement.verdict != Verdict::unchecked);
}

}  // namespace wiretwin
