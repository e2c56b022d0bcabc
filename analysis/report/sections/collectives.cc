// Collectives by size, as nccl-tests shows them, and an LLM's step.
#include <fmt/format.h>

#include "analysis/report/render/words.h"
#include "analysis/report/sections/curve_set.h"
#include "analysis/report/sections/fields.h"
#include "analysis/report/sections/sections.h"

namespace wiretwin::reporting {
namespace {

constexpr std::size_t kMostSweeps = 16;
constexpr std::size_t kMostOpenSweeps = 3;
constexpr std::size_t kMostSteps = 40;

/// Appends the measured time, the predicted one, the error between them and the verdict.
void add_times(std::vector<Text>& row, const Entry& entry) {
  row.push_back(entry.measured(judged_time) ? figure_field(entry, judged_time) : Text{});
  row.push_back(time_prediction_field(entry));
  row.push_back(
      {signed_percent(entry.measured([](const Row& one) { return one.judgement.error_pct; }))});
  row.push_back(verdict_field(entry.rows));
}

std::vector<Column> with_time_columns(std::vector<Column> columns) {
  columns.insert(columns.end(), {{"Measured time (µs)"},
                                 {"Predicted time (µs)"},
                                 {"Error in time"},
                                 {"Verdict", Column::Holds::words}});
  return columns;
}

ReportTable by_size(const ReportData& results, const EntryGroup& sweep) {
  EntryGroup sizes = in_order(sweep, "payload_bytes");
  ReportTable table{
      .caption = results.heading(sweep),
      .columns = with_time_columns(
          {{"Size", Column::Holds::words}, {"Measured busbw (GB/s)"}, {"Predicted busbw (GB/s)"}}),
      .remark = left_out(thin_out(sizes, kMostPoints), "size")};
  for (const Entry* entry : sizes) {
    std::vector<Text>& row = table.rows.emplace_back(
        std::vector<Text>{{size_in_words(place_of(*entry, "payload_bytes"))},
                          entry->measured(rate) ? figure_field(*entry, rate) : Text{},
                          {.text = number(entry->predicted(rate)), .is_predicted = true}});
    add_times(row, *entry);
  }
  table.drop_empty_columns();
  return table;
}

}  // namespace

Section collectives(const ReportData& results, Footnotes& /*footnotes*/) {
  const EntryGroup entries = results.select([](const Entry& entry) {
    return entry.cell().is_collective() && !entry.cell().is_llm_step() && entry.own(rate);
  });
  Section section{
      .title = "Collectives",
      .introduction =
          "Bus bandwidth (busbw) is in GB/s, as nccl-tests prints it. It shows large sizes "
          "best, and time shows small ones. A positive error means that the model takes longer."};
  add_curves(section, results, entries,
             rate_curves("bus-bandwidth", "bus bandwidth against size", "Bus bandwidth (GB/s)"));
  add_curves(section, results, entries,
             {.name = "time",
              .title = "time against size",
              .y = {"Time (µs)", PlotAxis::Kind::logarithmic},
              .metric = metric_of(&Outcome::time_us),
              .low = metric_of(&Outcome::time_us_low),
              .high = metric_of(&Outcome::time_us_high)});
  std::vector<EntryGroup> sweeps = results.sweeps_of(entries, {"payload_bytes"});
  section.remarks.push_back(keep_largest(sweeps, kMostSweeps, "table"));
  for (const EntryGroup& sweep : sweeps) {
    section.tables.emplace_back(by_size(results, sweep)).is_folded =
        section.tables.size() >= kMostOpenSweeps;
  }
  return section;
}

Section llm_steps(const ReportData& results, Footnotes& /*footnotes*/) {
  EntryGroup entries = results.select(
      [](const Entry& entry) { return entry.cell().is_llm_step() && entry.own(judged_time); });
  ReportTable table{.caption = "Time and tokens a second",
                    .columns = with_time_columns(
                        {{"Settings", Column::Holds::prose}, {"Tokens/s"}, {"Network (%)"}}),
                    .remark = left_out(thin_out(entries, kMostSteps), "step")};
  const Metric tokens = [](const Row& row) {
    const Figure time = judged_time(row);
    return time > 0 ? Figure(1e6 * static_cast<double>(row.cell.llm_tokens) / time.value_or(1))
                    : std::nullopt;
  };
  for (const Entry* entry : entries) {
    std::vector<Text>& row = table.rows.emplace_back(
        std::vector<Text>{{entry->label.empty() ? entry->kind : entry->label},
                          figure_field(*entry, tokens),
                          figure_field(*entry, metric_of(&Outcome::network_pct))});
    add_times(row, *entry);
  }
  table.drop_empty_columns();
  return {
      .title = "An LLM's step",
      .introduction =
          "One forward step. The network's share is the time spent waiting for communication. The "
          "model leaves out batching, attention over a long context and the server's own overhead.",
      .tables = {table}};
}

}  // namespace wiretwin::reporting
