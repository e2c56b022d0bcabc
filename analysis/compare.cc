#include "analysis/compare.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>
#include <string>

#include "analysis/outliers.h"
#include "analysis/statistics.h"
#include "model/ceilings.h"
#include "model/settings.h"

namespace wiretwin {
namespace {

struct Prediction {
  const Outcome* first = nullptr;
  std::vector<double> gbps;
};

class Predictions {
 public:
  explicit Predictions(std::span<const Row> rows) {
    for (const Row& row : rows) {
      add(by_cell_[identity(row.cell)], row.outcome);
      add(by_cell_[loose_identity(row.cell)], row.outcome);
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
  static void add(Prediction& prediction, const Outcome& outcome) {
    if (prediction.gbps.empty()) {
      prediction.first = &outcome;
    }
    if (outcome.gbps) {
      prediction.gbps.push_back(*outcome.gbps);
    }
  }

  std::map<std::string, Prediction> by_cell_;
};

Judgement unchecked(std::string reason) {
  return {.verdict = Verdict::unchecked, .reason = std::move(reason)};
}

Judgement without_a_rate(const Row& row) {
  const Cell& cell = row.cell;
  if (row.outcome.has_failed()) {
    return unchecked("the run failed");
  }
  if (cell.collective == Collective::none) {
    return unchecked("no gbps figure");
  }
  // Bus bandwidth is what each rank must receive, which is over its cable if it has a host to
  // itself.
  if (cell.hosts == cell.ranks && row.outcome.busbw_gbps > cell.link.in_gbps() * kCeilingMargin) {
    return {.verdict = Verdict::impossible,
            .reason = "busbw_gbps is more than a host's cable carries; check link_gbps and hosts"};
  }
  return unchecked("the simulator has no collectives");
}

Judgement against_model(double measured, double spread, const Prediction* prediction,
                        std::optional<double> tolerance_pct) {
  if (prediction == nullptr) {
    return unchecked("no prediction has these settings");
  }
  const Outcome& outcome = *prediction->first;
  if (prediction->gbps.empty()) {
    return unchecked(outcome.note.empty() ? "the prediction has no figure" : outcome.note);
  }
  const double predicted = tidy(mean(prediction->gbps));
  const double error = predicted - measured;
  Judgement judgement{.predicted_gbps = predicted,
                      .predicted_gbps_low = outcome.gbps_low,
                      .predicted_gbps_high = outcome.gbps_high,
                      .predicted_loss_pct = outcome.loss_pct,
                      .predicted_bottleneck = outcome.bottleneck,
                      .predicted_note = outcome.note,
                      .verdict = error > 0 ? Verdict::slow : Verdict::fast};
  if (const double error_pct = 100 * error / measured; std::isfinite(error_pct)) {
    judgement.error_pct = tidy(error_pct);
  }
  const bool by_interval = !tolerance_pct && outcome.gbps_low && outcome.gbps_high;
  if (by_interval ? outcome.gbps_low <= measured && measured <= outcome.gbps_high
                  : tidy(std::abs(error)) <=
                        tidy(measured * tolerance_pct.value_or(kDefaultTolerancePct) / 100)) {
    judgement.verdict = Verdict::ok;
  } else if (tidy(std::abs(error)) <= tidy(spread)) {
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
    const double gbps = row.outcome.gbps.value_or(0);
    if (gbps > 0 && !outliers[i] && !row.outcome.has_failed() &&
        broken_ceiling(measured.setups[i], Rate::gbps(gbps)).empty()) {
      repeats[identity(row.cell)].push_back(gbps);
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
  if (setup.cell.collective != Collective::none || setup.cell.hosts > 2) {
    return {};
  }
  const Ceilings ceilings = ceilings_of(setup);
  if (measured <= ceilings.lowest() * kCeilingMargin) {
    return {};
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
    if (row.outcome.gbps && seen.insert(identity(row.cell)).second) {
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
    if (!row.outcome.gbps) {
      row.judgement = without_a_rate(row);
      continue;
    }
    const double gbps = *row.outcome.gbps;
    const double spread = row.outcome.gbps_std.value_or(spreads[identity(row.cell)]);
    row.judgement = against_model(gbps, spread, predictions.find(row.cell), tolerance_pct);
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
