// Each transport's best, and all at one size.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/report/plot/plots.h"
#include "analysis/report/render/words.h"
#include "analysis/report/sections/fields.h"
#include "analysis/report/sections/sections.h"

namespace wiretwin::reporting {
namespace {

constexpr std::size_t kMostBestCases = 24;
constexpr double kMatchedBytes = 8192;

/// A figure that can be trusted beats a higher one that cannot.
std::pair<int, double> merit(const Entry* entry) {
  const Figure figure = entry->own(rate);
  if (!figure) {
    return {0, 0};
  }
  if (entry->is_impossible() || entry->status == Status::deferred) {
    return {1, *figure};
  }
  if (entry->is_predicted()) {
    return {2, *figure};
  }
  return {entry->status == Status::pending ? 3 : 4, *figure};
}

ReportTable beside_the_model(std::string caption, const EntryGroup& entries, Footnotes& footnotes) {
  const RateColumn rates(entries);
  ReportTable table{.caption = std::move(caption),
                    .columns = {{"Transport", Column::Holds::prose},
                                {rates.heading("Measured")},
                                {"Verdict", Column::Holds::words},
                                {rates.heading("Predicted")},
                                {"Loss (%)"},
                                {"Status", Column::Holds::words},
                                {"Limit", Column::Holds::words}}};
  for (const Entry* entry : entries) {
    const Metric loss = metric_of(&Outcome::loss_pct);
    table.rows.push_back(
        {name_field(*entry),
         entry->measured(rate) ? rates.field(figure_field(*entry, rate), *entry) : Text{},
         verdict_field(entry->rows),
         rates.field(prediction_field(*entry), *entry),
         entry->own(loss) ? figure_field(*entry, loss) : Text{},
         status_field(*entry, footnotes),
         {.text = entry->predictions.empty() ? "" : entry->predictions.front()->outcome.bottleneck,
          .is_predicted = true}});
  }
  table.drop_empty_columns();
  return table;
}

/// Sizes such as 8000 and 8192 bytes share one.
double size_class(double bytes) { return std::round(4 * std::log2(bytes)); }
double size_class_of(const Entry& entry) {
  return size_class(static_cast<double>(entry.cell().payload.count()));
}

}  // namespace

EntryGroup best_of_each(const std::vector<EntryGroup>& groups) {
  EntryGroup best;
  for (const EntryGroup& group : groups) {
    best.push_back(std::ranges::max(group, {}, merit));
  }
  return best;
}

Section summary(const ReportData& results, Footnotes& footnotes) {
  std::vector<EntryGroup> kinds = results.split_by(results.all(), {"platform"});
  // Such as runs that measured only latency. They have sections of their own.
  std::erase_if(kinds, [](const EntryGroup& kind) {
    return std::ranges::all_of(kind, [](const Entry* entry) {
      return entry->cell().is_llm_step() ||
             (entry->status == Status::measured && !entry->own(rate));
    });
  });
  const std::string rest = keep_largest(kinds, kMostBestCases, "best case");
  const bool has_collectives = std::ranges::any_of(
      kinds, [](const EntryGroup& kind) { return kind.front()->cell().is_collective(); });
  const EntryGroup best = best_of_each(kinds);
  const bool is_search = std::ranges::all_of(
      best, [](const Entry* entry) { return allowed_loss(*entry->rows.front()) == "0"; });
  return {.title = "Summary",
          .introduction = listed(
              {"The fastest cell of each transport, as the mean of its repeats. Rates are those "
               "delivered to the receiving application; DPDK's include 64 header bytes a packet.",
               has_collectives
                   ? "A collective's rate is its bus bandwidth in GB/s, as nccl-tests prints it."
                   : ""},
              " "),
          .tables = {beside_the_model(
              is_search ? "The highest rate without loss" : "Best case per transport", best,
              footnotes)},
          .remarks = {rest}};
}

Section matched_comparison(const ReportData& results, Footnotes& footnotes) {
  const EntryGroup streams = results.select([](const Entry& entry) {
    return entry.own(rate) && !entry.cell().is_collective() && !entry.is_pair();
  });
  const Names per_transport{
      "transport",      "payload_bytes",   "software", "versions",     "batch",
      "tx_depth",       "rx_depth",        "roce_op",  "rnr_timer_ms", "socket_buffer_bytes",
      "workload_batch", "workload_buffers"};
  EntryGroup matched;
  // Unpaced cells say more than paced ones, and after that more transports say more.
  std::tuple<bool, std::size_t, double> best_fit;
  for (const EntryGroup& alike : results.sweeps_of(streams, per_transport)) {
    for (const EntryGroup& of_one_size : group_by(alike, size_class_of)) {
      const std::vector<EntryGroup> kinds = by_kind(of_one_size);
      const Entry& first = *of_one_size.front();
      const std::tuple fit{!first.cell().is_paced(), kinds.size(),
                           -std::abs(size_class_of(first) - size_class(kMatchedBytes))};
      if (kinds.size() > 1 && fit > best_fit) {
        best_fit = fit;
        matched = best_of_each(kinds);
      }
    }
  }
  if (matched.empty()) {
    return {};
  }
  std::vector<Bar> bars;
  for (const Entry* entry : matched) {
    bars.push_back({listed({entry->kind, entry->label}), entry->sign, entry->measured(rate),
                    entry->predicted(rate)});
  }
  const std::string title = fmt::format(
      "At about {}", size_in_words(static_cast<double>(matched.front()->cell().payload.count())));
  return {
      .title = "Matched comparison",
      .introduction =
          "The transports at one size, with the same hardware, pairs, pacing and workload. Each "
          "has its best software, batch, depths and buffers.",
      .pictures = {draw_bars(title, bars, "matched")},
      .tables = {beside_the_model(title, matched, footnotes)}};
}

}  // namespace wiretwin::reporting
