#include "analysis/compare.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>
#include <string>

#include "analysis/outliers.h"
#include "analysis/statistics.h"
#include "model/network/ceilings.h"
#include "model/scenario/settings.h"

namespace wiretwin {
namespace {

/// What is judged: a stream's rate, or a collective's time.
Figure figure_of(const Row& row) {
  const Figure rate = rate_of(row);
  if (!row.cell.is_collective()) {
    return rate;
  }
  return rate > 0 ? Figure(row.cell.payload.bits() / 1e3 / rate.value_or(0)) : std::nullopt;
}

struct Prediction {
  const Outcome* first = nullptr;
  std::vector<double> figures;
};

class Predictions {
 public:
  explicit Predictions(std::span<const Row> rows) {
    for (const Row& row : rows) {
      add(by_cell_[identity(row.cell)], row);
      add(by_cell_[loose_identity(row.cell)], row);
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
  static void add(Prediction& prediction, const Row& row) {
    if (prediction.figures.empty()) {
      prediction.first = &row.outcome;
    }
    if (const Figure figure = figure_of(row)) {
      prediction.figures.push_back(*figure);
    }
  }

  std::map<std::string, Prediction> by_cell_;
};

Judgement unchecked(std::string reason) {
  return {.verdict = Verdict::unchecked, .reason = std::move(reason)};
}

Judgement without_a_figure(const Row& row) {
  if (row.outcome.has_failed()) {
    return unchecked("the run failed");
  }
  return unchecked(row.cell.is_collective() ? "no time_us figure" : "no gbps figure");
}

Judgement against_model(const Cell& cell, double measured, double spread,
                        const Prediction* prediction, std::optional<double> tolerance_pct) {
  if (prediction == nullptr) {
    return unchecked("no prediction has these settings");
  }
  const Outcome& outcome = *prediction->first;
  if (prediction->figures.empty()) {
    return unchecked(outcome.note.empty() ? "the prediction has no figure" : outcome.note);
  }
  const bool is_time = cell.is_collective();
  const double predicted = rounded_figure(mean(prediction->figures));
  const double error = predicted - measured;
  Judgement judgement{.predicted_gbps_low = outcome.gbps_low,
                      .predicted_gbps_high = outcome.gbps_high,
                      .predicted_time_us_low = outcome.time_us_low,
                      .predicted_time_us_high = outcome.time_us_high,
                      .predicted_loss_pct = outcome.loss_pct,
                      .predicted_bottleneck = outcome.bottleneck,
                      .predicted_note = outcome.note,
                      .verdict = (error > 0) != is_time ? Verdict::slow : Verdict::fast};
  (is_time ? judgement.predicted_time_us : judgement.predicted_gbps) = predicted;
  if (const double error_pct = 100 * error / measured; std::isfinite(error_pct)) {
    judgement.error_pct = rounded_figure(error_pct);
  }
  const Figure& low = is_time ? outcome.time_us_low : outcome.gbps_low;
  const Figure& high = is_time ? outcome.time_us_high : outcome.gbps_high;
  const bool by_interval = !tolerance_pct && low && high;
  if (by_interval
          ? low <= measured && measured <= high
          : rounded_figure(std::abs(error)) <=
                rounded_figure(measured * tolerance_pct.value_or(kDefaultTolerancePct) / 100)) {
    judgement.verdict = Verdict::ok;
  } else if (rounded_figure(std::abs(error)) <= rounded_figure(spread)) {
    judgement.verdict = Verdict::ok;
    judgement.reason = fmt::format("beyond the {}, but within the cell's own spread",
                                   by_interval ? "interval" : "tolerance");
  }
  return judgement;
}

/// An outlier, or a run that failed, gave nothing or gave the impossible, must not excuse others.
std::map<std::string, double> spread_of_repeats(const Plan& measured,
                                                const std::vector<bool>& outliers) {
  std::map<std::string, std::vector<double>> repeats;
  for (std::size_t i = 0; i < measured.rows.size(); ++i) {
    const Row& row = measured.rows[i];
    const double gbps = rate_of(row).value_or(0);
    if (gbps > 0 && !outliers[i] && !row.outcome.has_failed() &&
        broken_ceiling(measured.setups[i], Rate::gbps(gbps)).empty()) {
      repeats[identity(row.cell)].push_back(figure_of(row).value_or(0));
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
        "{} alone needs {:.4g} us for this; check {}, and how many GPUs share a host (node.gpus)",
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

std::vector<Row> predict_measured(const Plan& measured, const Backend& backend,
                                  const RunOptions& options) {
  Plan distinct;
  std::set<std::string> seen;
  for (std::size_t i = 0; i < measured.rows.size(); ++i) {
    const Row& row = measured.rows[i];
    if (figure_of(row) && seen.insert(identity(row.cell)).second) {
      distinct.rows.push_back({.cell = row.cell});
      distinct.setups.push_back(measured.setups[i]);
    }
  }
  return run_plan(distinct, backend, options);
}

std::vector<Row> compare(const Plan& measured, std::span<const Row> predicted,
                         std::optional<double> tolerance_pct) {
  const Predictions predictions(predicted);
  const std::vector<bool> outliers = find_outliers(measured.rows);
  std::map<std::string, double> spreads = spread_of_repeats(measured, outliers);
  std::vector<Row> rows = measured.rows;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Row& row = rows[i];
    const Figure figure = figure_of(row);
    if (!figure) {
      row.judgement = without_a_figure(row);
      continue;
    }
    const double gbps = rate_of(row).value_or(0);
    const double spread = row.outcome.gbps_std.value_or(spreads[identity(row.cell)]);
    row.judgement =
        against_model(row.cell, *figure, spread, predictions.find(row.cell), tolerance_pct);
    row.judgement.outlier = outliers[i];
    if (std::string why = broken_ceiling(measured.setups[i], Rate::gbps(gbps)); !why.empty()) {
      row.judgement.verdict = Verdict::impossible;
      row.judgement.reason = std::move(why);
    }
  }
  return rows;
}

bool is_finding(const Row& row) {
  return row.outcome.has_failed() ||
         (row.judgement.verdict != Verdict::ok && row.judgement.verdict != Verdict::unchecked);
}

}  // namespace wiretwin
