#include "cli/brief.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/compare.h"
#include "analysis/explain/wording.h"
#include "analysis/statistics.h"
#include "model/base/text.h"
#include "model/base/wrap.h"
#include "model/rows/table_columns.h"

namespace wiretwin::cli {
namespace {

/// Places among the rows, by transport or collective.
using RowsByKind = std::map<std::string, std::vector<std::size_t>>;

RowsByKind judged_by_kind(std::span<const Row> rows) {
  RowsByKind kinds;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Cell& cell = rows[i].cell;
    if (rows[i].judgement.error_pct && rows[i].outcome.status != Status::pending) {
      kinds[to_text(setting_named(cell.is_collective() ? "collective" : "transport").read(cell))]
          .push_back(i);
    }
  }
  return kinds;
}

std::string best_cells(std::span<const Row> rows, const RowsByKind& kinds,
                       const TableStyle& style) {
  constexpr auto kNumbers = TextColumn::Holds::numbers;
  std::vector<TextColumn> columns{
      {"traffic"}, {"cells", kNumbers}, {"ok", kNumbers}, {"median_error", kNumbers}};
  std::vector<Row> best;
  std::vector<double> all_errors;
  for (const auto& [kind, places] : kinds) {
    std::vector<double> errors;
    for (const std::size_t i : places) {
      errors.push_back(std::abs(rows[i].judgement.error_pct.value_or(0)));
    }
    all_errors.insert(all_errors.end(), errors.begin(), errors.end());
    columns[0].add(kind);
    columns[1].add(std::to_string(places.size()));
    columns[2].add(std::to_string(std::ranges::count(
        places, Verdict::ok, [&](std::size_t i) { return rows[i].judgement.verdict; })));
    columns[3].add(fmt::format("{:.1f}%", median(errors)));
    best.push_back(
        rows[std::ranges::max(places, {}, [&](std::size_t i) { return rate_of(rows[i]); })]);
  }
  for (const auto& [name, heading] : {std::pair{"gbps", "best_gbps"},
                                      {"predicted_gbps", "predicted"},
                                      {"busbw_GB/s", "best_GB/s"},
                                      {"loss_pct", "loss_pct"},
                                      {"predicted_bottleneck", "limit"}}) {
    if (TextColumn column = column_of(best, name); !column.is_empty()) {
      columns.emplace_back(std::move(column)).name = heading;
    }
  }
  std::string summary =
      all_errors.size() > 1
          ? fmt::format(
                "Over all {} cells the model's median error is {:.1f}%, and its worst {:.1f}%.\n",
                all_errors.size(), median(all_errors), std::ranges::max(all_errors))
          : "";
  if (const auto findings = std::ranges::count_if(rows, is_finding); findings > 0) {
    summary += fmt::format(
        "Cells that disagree with the model: {}. `wiretwin diagnose` says why.\n", findings);
  }
  return lay_out(std::move(columns), style) + paragraphs(summary, style);
}

/// The slowest cell of the fastest kind has most to gain.
std::string limit_and_cure(const Plan& judged, const RowsByKind& kinds, const Context& context) {
  const auto rate = [&](std::size_t i) { return rate_of(judged.rows[i]); };
  const auto fastest = std::ranges::max_element(
      kinds, {}, [&](const auto& kind) { return rate(std::ranges::max(kind.second, {}, rate)); });
  const std::size_t slowest = std::ranges::min(fastest->second, {}, rate);
  const Cell& cell = judged.rows[slowest].cell;
  const std::vector<Explanation> explained = explain({{{.cell = cell}}, {judged.setups[slowest]}},
                                                     context.backend(), context.run_options());
  std::string text = fmt::format("\nIn the model, what limits {} at {} B?\n", fastest->first,
                                 cell.payload.count());
  const std::string answer = answer_of(explained.front());
  for (const std::string_view line : words_of(answer, "\n")) {
    text += hanging("  ", line, context.style().width);
  }
  return text;
}

}  // namespace

std::string brief_of(const Plan& judged, const Context& context) {
  const RowsByKind kinds = judged_by_kind(judged.rows);
  if (kinds.empty()) {
    return format_styled_table(judged.rows, context.style());
  }
  return best_cells(judged.rows, kinds, context.style()) + limit_and_cure(judged, kinds, context) +
         fit_lines(
             "\nFor every row, add --format table or -o rows.csv. Then try:\n"
             "  wiretwin explain --set transport=roce     what limits a stream\n"
             "  wiretwin diagnose paste.txt               is a perftest or NCCL run healthy?\n",
             context.style().width);
}

}  // namespace wiretwin::cli
