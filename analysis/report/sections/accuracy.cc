// Measured beside predicted. It counts rows, as `compare` does, but no stale ones.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/report/plot/plots.h"
#include "analysis/report/render/words.h"
#include "analysis/report/sections/fields.h"
#include "analysis/report/sections/sections.h"
#include "analysis/statistics.h"
#include "model/uncertainty/interval.h"

namespace wiretwin::reporting {
namespace {

constexpr std::size_t kMostMarks = 1000;
constexpr std::size_t kMostDisagreements = 12;

struct Checked {
  Verdict verdict() const { return row->judgement.verdict.value_or(Verdict::unchecked); }
  /// A measured zero has no relative error, and is as far off as can be.
  double miss() const { return std::abs(row->judgement.error_pct.value_or(HUGE_VAL)); }

  const Entry* entry;
  const Row* row;
};

bool is_stale(const Entry& entry) {
  return entry.status == Status::pending || entry.status == Status::deferred;
}

/// The furthest from the model come first.
std::vector<Checked> checked_rows(const EntryGroup& entries) {
  std::vector<Checked> checked;
  for (const Entry* entry : entries) {
    for (const Row* row : entry->rows) {
      if (const Checked one{entry, row}; one.verdict() != Verdict::unchecked && !is_stale(*entry)) {
        checked.push_back(one);
      }
    }
  }
  std::ranges::stable_sort(checked, std::greater(), &Checked::miss);
  return checked;
}

std::vector<double> misses_of(const std::vector<Checked>& checked) {
  std::vector<double> misses;
  for (const Checked& one : checked) {
    if (one.row->judgement.error_pct) {
      misses.push_back(one.miss());
    }
  }
  return misses;
}

/// Of the streams or of the collectives, whose units differ. Latencies and LLMs have their own
/// sections.
std::optional<Picture> scatter(std::vector<Checked> checked, bool of_collectives) {
  std::erase_if(checked, [&](const Checked& one) {
    const Cell& cell = one.row->cell;
    return basis_of(*one.row) == Basis::latency || cell.is_llm_step() ||
           cell.is_collective() != of_collectives;
  });
  std::vector<std::pair<const Entry*, PlotPoint>> points;
  for (const auto& [entry, row] : checked) {
    const double measured = rate(*row).value_or(0);
    const double predicted = entry->predicted(rate).value_or(0);
    if (measured > 0 && predicted > 0) {
      points.emplace_back(entry,
                          PlotPoint{measured, predicted, entry->predicted(rate_low),
                                    entry->predicted(rate_high), entry->status, entry->sign});
    }
  }
  if (points.empty()) {
    return std::nullopt;
  }
  const std::size_t unshowable = checked.size() - points.size();
  const std::size_t thinned = thin_out(points, kMostMarks);
  std::map<Transport, PlotSeries> series;
  double least = HUGE_VAL;
  double most = 0;
  for (const auto& [entry, point] : points) {
    PlotSeries& own = series[entry->cell().transport];
    own.label =
        (of_collectives ? "Bus bandwidth on " : "") + transport_name(entry->cell().transport);
    own.measured.push_back(point);
    least = std::min({least, point.x, point.y});
    most = std::max({most, point.x, point.y});
  }
  const std::string_view unit = rate_unit(points.front().first->cell());
  Chart chart{.title = "Predicted against measured",
              .subtitle = counted(points.size(), "row") + "; the nearer the diagonal, the better",
              .x = {fmt::format("Measured ({})", unit), PlotAxis::Kind::logarithmic},
              .y = {fmt::format("Predicted ({})", unit), PlotAxis::Kind::logarithmic},
              .guides = {{"Prediction equals measurement",
                          {{least / 1.1, least / 1.1}, {most * 1.1, most * 1.1}}}},
              .is_scatter = true};
  for (auto& [transport, own] : series) {
    chart.series.push_back(std::move(own));
  }
  Picture picture = draw_chart(
      chart, of_collectives ? "collectives-against-measured" : "predicted-against-measured");
  picture.remark =
      listed({left_out(thinned, "row"),
              unshowable == 0 ? ""
                              : fmt::format("Not drawn, for a zero or no prediction: {}.",
                                            counted(unshowable, "row"))},
             " ");
  return picture;
}

ReportTable errors_by_kind(const ReportData& results) {
  ReportTable table{.caption = "Verdicts and absolute errors",
                    .columns = {{"Transport", Column::Holds::words},
                                {"Rows"},
                                {"ok"},
                                {"slow"},
                                {"fast"},
                                {"impossible"},
                                {"Median error (%)"},
                                {"Mean error (%)"},
                                {"Worst error (%)"}}};
  for (const EntryGroup& kind : by_kind(results.all())) {
    const std::vector<Checked> checked = checked_rows(kind);
    if (checked.empty()) {
      continue;
    }
    std::vector<Text> row{{kind.front()->kind}, {std::to_string(checked.size())}};
    for (const Verdict verdict : {Verdict::ok, Verdict::slow, Verdict::fast, Verdict::impossible}) {
      row.push_back({std::to_string(std::ranges::count(checked, verdict, &Checked::verdict))});
    }
    if (const std::vector<double> misses = misses_of(checked); !misses.empty()) {
      for (const double figure : {median(misses), mean(misses), misses.front()}) {
        row.push_back({figure < 1e3 ? fmt::format("{:.1f}", figure) : number(figure)});
      }
    }
    row.resize(table.columns.size());
    table.rows.push_back(std::move(row));
  }
  table.drop_empty_columns();
  return table;
}

ReportTable disagreements(std::vector<Checked> checked, Footnotes& footnotes) {
  std::erase_if(checked, [](const Checked& one) { return one.verdict() == Verdict::ok; });
  EntryGroup entries(checked.size());
  std::ranges::transform(checked, entries.begin(), &Checked::entry);
  const RateColumn rates(entries);
  ReportTable table{.caption = "Rows that disagree, the furthest first",
                    .columns = {{"Cell", Column::Holds::prose},
                                {"Verdict", Column::Holds::words},
                                {rates.heading("Measured")},
                                {rates.heading("Predicted")},
                                {"Measured (µs)"},
                                {"Predicted (µs)"},
                                {"Error"},
                                {"Status", Column::Holds::words}}};
  if (checked.size() > kMostDisagreements) {
    table.remark = left_out(checked.size() - kMostDisagreements, "row");
    checked.resize(kMostDisagreements);
  }
  for (const auto& [entry, row] : checked) {
    Text verdict = verdict_field({row});
    verdict.footnote = footnotes.add(row->judgement.reason);
    table.rows.push_back({name_field(*entry),
                          verdict,
                          rates.field({number(rate(*row))}, *entry),
                          rate(*row) ? rates.field(prediction_field(*entry), *entry) : Text{},
                          {number(judged_time(*row))},
                          judged_time(*row) ? time_prediction_field(*entry) : Text{},
                          error_field(*row),
                          status_field(*entry, footnotes)});
  }
  table.drop_empty_columns();
  return table;
}

}  // namespace

std::optional<Headline> accuracy_headline(const ReportData& results) {
  const std::vector<Checked> checked = checked_rows(results.all());
  const std::vector<double> misses = misses_of(checked);
  if (misses.empty()) {
    return std::nullopt;
  }
  const auto fitted = std::ranges::count_if(
      checked, [](const Checked& one) { return is_among_fitted_cells(*one.entry->setup); });
  return Headline{
      fmt::format("{} of {}", std::ranges::count(checked, Verdict::ok, &Checked::verdict),
                  checked.size()),
      fmt::format("rows agree with the model; median error {:.1f}%", median(misses)),
      fitted == 0 ? ""
                  : fmt::format("{} have settings that the model was fitted to",
                                fitted == std::ssize(checked) ? "all" : std::to_string(fitted))};
}

Section against_the_model(const ReportData& results, Footnotes& footnotes) {
  const std::vector<Checked> checked = checked_rows(results.all());
  const std::optional<double> tolerance = results.judged().tolerance_pct;
  Section section{
      .title = "Measured beside predicted",
      .introduction = fmt::format(
          "A row is ok (✓) unless it lies {}. It is then slow or fast (✗), or impossible if it "
          "beats the wire or PCIe. The error is the prediction's, as a share of the measured rate. "
          "For a collective or a latency it is a share of the time, so a positive error means that "
          "the model takes longer. A model that was fitted to these cells does better here than "
          "elsewhere.",
          tolerance ? fmt::format("over {}% from the prediction, and beyond its cell's own spread",
                                  *tolerance)
                    : "further from the prediction than healthy runs do, and far enough to matter "
                      "(a compared file keeps its own verdicts)"),
      .tables = {errors_by_kind(results), disagreements(checked, footnotes)}};
  if (!checked.empty() &&
      !results.select([](const Entry& entry) { return is_stale(entry) && entry.measured(rate); })
           .empty()) {
    section.remarks.emplace_back(
        "Pending and deferred figures are stale, and do not count here. The last section has their "
        "verdicts.");
  }
  for (const bool of_collectives : {false, true}) {
    if (auto picture = scatter(checked, of_collectives)) {
      section.pictures.push_back(std::move(*picture));
    }
  }
  return section;
}

}  // namespace wiretwin::reporting
