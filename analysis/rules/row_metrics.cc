#include "analysis/rules/row_metrics.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/compare.h"
#include "analysis/rules/metric_names.h"
#include "analysis/statistics.h"
#include "model/scenario/settings.h"

namespace wiretwin::rules {
namespace {

/// A host's slowest pair, which shows a bad link that its median hides.
constexpr std::string_view kWorstRate = "worst_gbps";

using Figures = std::vector<double>;

/// The row's figures by column, less spreads and intervals. A failed row has none.
std::map<std::string_view, double> figures_of(const Row& row) {
  std::map<std::string_view, double> figures;
  for (const auto& column : outcome_columns()) {
    const std::string_view name = column.name;
    if (column.domain.kind != Domain::Kind::real || name.ends_with("_std") ||
        name.ends_with("_low") || name.ends_with("_high") || row.outcome.has_failed()) {
      continue;
    }
    if (const Value value = column.get(row.outcome); is_known(value)) {
      figures[name] = std::get<double>(value);
    }
  }
  return figures;
}

bool is_more_better(std::string_view figure) {
  return figure.find("gbps") != std::string_view::npos || figure == "pps" || figure == "packets" ||
         figure == "fairness" || figure == "compute_hidden_pct" || figure.starts_with("total_");
}

/// One metric of one host, with a figure for each peer. More is better: the others are negated.
struct Pairings {
  /// One slow peer must not fail a host, so of two middle figures the better counts. A host may
  /// be slow in one direction only, which takes two peers to tell from a fault of the peer's.
  double typical() const {
    Figures all = sent;
    all.insert(all.end(), received.begin(), received.end());
    Figures candidates = alone;
    for (Figures side : {all, sent, received}) {
      if (side.size() >= 2 || (!side.empty() && side.size() == all.size())) {
        std::ranges::sort(side);
        candidates.push_back(side[side.size() / 2]);
      }
    }
    return std::ranges::min(candidates);
  }

  Figures alone;
  Figures sent;
  Figures received;
};

struct MetricRepeats {
  std::string_view figure;
  const Stem* stem = nullptr;
  std::map<HostNames, Figures> by_ends;
};

void add_metric(ResultsBuilder& builder, const std::string& metric, const MetricRepeats& repeats) {
  const double sign = is_more_better(repeats.figure) ? 1 : -1;
  std::map<std::string, Pairings> hosts;
  for (const auto& [ends, figures] : repeats.by_ends) {
    const double figure = sign * median(figures);
    if (ends.is_pair()) {
      hosts[ends.source].sent.push_back(figure);
      hosts[ends.target].received.push_back(figure);
    } else {
      hosts[ends.source].alone.push_back(figure);
    }
  }
  for (auto& [host, pairings] : hosts) {
    Node& node = builder.node(host);
    builder.add(node, metric, sign * pairings.typical());
    Figures pairs = std::move(pairings.sent);
    pairs.insert(pairs.end(), pairings.received.begin(), pairings.received.end());
    if (repeats.figure == "gbps" && !pairs.empty()) {
      builder.add(node, repeats.stem->metric(kWorstRate), std::ranges::min(pairs));
    }
  }
}

/// The share of each host's pairs that failed.
std::map<std::string, double> failed_shares(std::span<const Row> rows) {
  std::map<std::string, Figures> failed;
  for (const Row& row : rows) {
    if (const HostNames ends = ends_of(row); ends.is_pair()) {
      for (const std::string& host : {ends.source, ends.target}) {
        failed[host].push_back(row.outcome.has_failed() ? 1 : 0);
      }
    }
  }
  std::map<std::string, double> shares;
  for (const auto& [host, marks] : failed) {
    shares[host] = mean(marks);
  }
  return shares;
}

/// A failed pair counts against the end that failed more of its pairs, or against both.
void add_failures(ResultsBuilder& builder, std::span<const Row> rows, std::span<const Stem> stems) {
  std::map<std::string, double> shares = failed_shares(rows);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Outcome& outcome = rows[i].outcome;
    if (!outcome.has_failed()) {
      continue;
    }
    const HostNames ends = ends_of(rows[i]);
    const std::string metric = stems[i].metric(rows[i].cell.is_collective() ? "time_us" : "gbps");
    const std::string detail =
        fmt::format("{}({}{}{}{})", metric, outcome.status == Status::failed ? "failed" : "timeout",
                    ends.is_pair() ? fmt::format(" from {} to {}", ends.source, ends.target) : "",
                    outcome.note.empty() ? "" : ": ", outcome.note);
    for (const std::string& host : std::set{ends.source, ends.target}) {
      if (shares[host] >= std::max(shares[ends.source], shares[ends.target])) {
        builder.node(host).failures.push_back(detail);
        builder.add(builder.node(host), metric, kMissing);
      }
    }
  }
}

}  // namespace

NodeMetrics results_of(std::span<const Row> rows, const std::string& source) {
  std::vector<std::string> warnings;
  const std::vector<Stem> stems = stems_of(rows, warnings);
  ResultsBuilder builder(source);
  std::map<std::string, MetricRepeats> metrics;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const HostNames ends = ends_of(rows[i]);
    builder.node(ends.source);
    builder.node(ends.target);
    for (const auto& [figure, value] : figures_of(rows[i])) {
      metrics.try_emplace(stems[i].metric(figure), MetricRepeats{figure, &stems[i]})
          .first->second.by_ends[ends]
          .push_back(value);
    }
  }
  for (const auto& [metric, repeats] : metrics) {
    add_metric(builder, metric, repeats);
  }
  add_failures(builder, rows, stems);
  NodeMetrics results = builder.finish();
  if (results.metrics.empty()) {
    throw InputError({source}, "nothing to judge; expected figures in a column such as gbps");
  }
  if (find_named(results.nodes, kUnnamedNode) != nullptr) {
    warnings.push_back(
        fmt::format("{}: rows without a host count as one node, '{}'", source, kUnnamedNode));
  }
  if (std::ranges::any_of(rows,
                          [](const Row& row) { return row.outcome.status == Status::predicted; })) {
    warnings.push_back(source + ": it holds predictions, which tell nothing of a real host");
  }
  results.warnings = std::move(warnings);
  return results;
}

Baseline baseline_of(std::span<const Row> rows, std::span<const Row> reference,
                     const std::string& source) {
  std::map<std::string, std::map<std::string_view, Figures>> by_cell;
  for (const Row& row : reference) {
    auto& figures = by_cell[loose_identity(row.cell)];
    for (const auto& [figure, value] : figures_of(row)) {
      figures[figure].push_back(value);
    }
  }
  for (auto& [cell, figures] : by_cell) {
    for (auto& [figure, values] : figures) {
      values = {median(values)};
    }
  }
  std::vector<std::string> told_already;
  const std::vector<Stem> stems = stems_of(rows, told_already);
  std::map<std::string, Figures> by_metric;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].outcome.has_failed()) {
      continue;
    }
    for (const auto& [figure, values] : by_cell[loose_identity(rows[i].cell)]) {
      by_metric[stems[i].metric(figure)].push_back(values.front());
      if (figure == "gbps") {
        by_metric[stems[i].metric(kWorstRate)].push_back(values.front());
      }
    }
  }
  Baseline baseline{.source = source};
  for (const auto& [metric, values] : by_metric) {
    baseline.figures[metric] = median(values);
  }
  return baseline;
}

Baseline predicted_baseline(const Plan& plan, const Backend& model, const RunOptions& options) {
  std::map<std::string, std::size_t> cells;
  for (std::size_t i = 0; i < plan.rows.size(); ++i) {
    cells.try_emplace(identity(plan.rows[i].cell), i);
  }
  Plan distinct;
  for (const auto& [cell, i] : cells) {
    distinct.rows.push_back({.cell = plan.rows[i].cell});
    distinct.setups.push_back(plan.setups[i]);
    distinct.setups.back().rep = 1;  // Whichever repeat came first.
  }
  std::vector<Row> predicted = run_plan(distinct, model, options);
  for (std::size_t i = 0; i < predicted.size(); ++i) {
    predicted[i].cell = distinct.rows[i].cell;
  }
  return baseline_of(plan.rows, predicted, "the model's prediction");
}

}  // namespace wiretwin::rules
