// Processors, switches, the spread of repeats, and the cells that were not measured this time.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/outliers.h"
#include "analysis/report/plot/plots.h"
#include "analysis/report/render/words.h"
#include "analysis/report/sections/fields.h"
#include "analysis/report/sections/sections.h"
#include "analysis/statistics.h"

namespace wiretwin::reporting {
namespace {

constexpr std::size_t kFewestInABox = 3;
constexpr std::size_t kBoxesInAPlot = 8;
constexpr std::size_t kMostBoxes = 16;

using NamedFigures = std::vector<std::pair<std::string, Figure Outcome::*>>;

bool has_any(const Entry& entry, const NamedFigures& figures) {
  return std::ranges::any_of(
      figures, [&](const auto& figure) { return entry.own(metric_of(figure.second)).has_value(); });
}

/// In percent from their median, so that cells of any speed share an axis.
std::optional<Box> box_of(const std::vector<const Row*>& rows, const std::string& label) {
  std::vector<double> rates;
  for (const Row* row : rows) {
    if (const Figure figure = rate(*row); figure && !row->outcome.has_failed()) {
      rates.push_back(*figure);
    }
  }
  if (rates.size() < kFewestInABox || median(rates) < 1e-12) {
    return std::nullopt;
  }
  const std::vector<bool> outliers = find_outliers(std::vector<Figure>(rates.begin(), rates.end()));
  const double centre = median(rates);
  const Status status = rows.front()->outcome.status.value_or(Status::pending);
  Box box{.label = fmt::format("{}: {}, {}, median {} {}", label, counted(rates.size(), "run"),
                               status_name(status), number(centre), rate_unit(rows.front()->cell)),
          .is_predicted = status == Status::predicted};
  for (std::size_t i = 0; i < rates.size(); ++i) {
    (outliers[i] ? box.outliers : box.usual).push_back(100 * (rates[i] / centre - 1));
  }
  return box;
}

double width_of(const Box& box) {
  auto [least, most] = std::ranges::minmax(box.usual);
  for (const double outlier : box.outliers) {
    least = std::min(least, outlier);
    most = std::max(most, outlier);
  }
  return most - least;
}

}  // namespace

Section processor_use(const ReportData& results, Footnotes& footnotes) {
  const NamedFigures figures{{"Sending CPU (%)", &Outcome::cpu_tx_pct},
                             {"Receiving CPU (%)", &Outcome::cpu_rx_pct},
                             {"GPU (%)", &Outcome::gpu_pct},
                             {"Compute call (µs)", &Outcome::compute_us},
                             {"Compute hidden (%)", &Outcome::compute_hidden_pct}};
  EntryGroup entries;
  // A cell without a workload shows what the workload cost.
  for (const EntryGroup& alike :
       results.sweeps_of(results.all(), {"workload", "workload_batch", "workload_buffers"})) {
    const bool computes = std::ranges::any_of(
        alike, [](const Entry* entry) { return entry->cell().has_workload() && entry->own(rate); });
    std::ranges::copy_if(alike, std::back_inserter(entries),
                         [&](const Entry* entry) { return computes || has_any(*entry, figures); });
  }
  // A compared file keeps no prediction of these.
  if (std::ranges::none_of(entries, [&](const Entry* entry) {
        return has_any(*entry, figures) || entry->predicted(metric_of(&Outcome::cpu_rx_pct)) ||
               entry->predicted(metric_of(&Outcome::gpu_pct));
      })) {
    return {};
  }
  return {.title = "CPU and GPU use",
          .introduction =
              "100% of CPU is one core, spinning included. The GPU's figure is the share of the "
              "time in which it ran kernels. Where a run recorded none, the prediction stands in.",
          .tables = {table_of("Use of the processors", entries, figures, footnotes)}};
}

Section fabrics(const ReportData& results, Footnotes& footnotes) {
  const NamedFigures figures{{"Slowest flow (Gb/s)", &Outcome::flow_gbps_min},
                             {"Fastest flow (Gb/s)", &Outcome::flow_gbps_max},
                             {"Fairness", &Outcome::fairness},
                             {"Pause frames", &Outcome::pause_frames},
                             {"Paused (%)", &Outcome::paused_pct},
                             {"ECN marks", &Outcome::ecn_marks},
                             {"Switch drops", &Outcome::drops_switch}};
  return {.title = "Fabrics",
          .introduction =
              "What the switches did. Fairness is Jain's index, for which 1 is equal shares.",
          .tables = {table_of("Flows and switches", results.select([&](const Entry& entry) {
            return has_any(entry, figures);
          }),
                              figures, footnotes)}};
}

Section box_plots(const ReportData& results, Footnotes& /*footnotes*/) {
  std::vector<Box> boxes;
  const auto add = [&](const EntryGroup& entries) {
    std::vector<const Row*> rows;
    for (const Entry* entry : entries) {
      rows.insert(rows.end(), entry->rows.begin(), entry->rows.end());
    }
    if (rows.size() >= kFewestInABox) {
      if (auto box = box_of(rows, results.heading(entries))) {
        boxes.push_back(std::move(*box));
      }
    }
  };
  for (const EntryGroup& fleet : results.fleets()) {
    std::ranges::for_each(group_by(fleet, [](const Entry& entry) { return entry.status; }), add);
  }
  for (const Entry* entry : results.all()) {
    add({entry});
  }
  std::ranges::stable_sort(boxes, std::greater(), width_of);
  Section section{
      .title = "Spread and outliers",
      .introduction =
          "Cells with three runs or more, and a fleet's pairs, the widest first. An outlier is "
          "over 5% from the median and far beyond the others' scatter; the whiskers reach the "
          "rest.",
      .remarks = {left_out(boxes.size() - std::min(boxes.size(), kMostBoxes), "narrower cell")}};
  boxes.resize(std::min(boxes.size(), kMostBoxes));
  std::vector<std::vector<Box>> plots((boxes.size() + kBoxesInAPlot - 1) / kBoxesInAPlot);
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    plots[i * plots.size() / boxes.size()].push_back(std::move(boxes[i]));
  }
  for (const std::vector<Box>& plot : plots) {
    section.pictures.push_back(draw_boxes("Spread of throughput", "Difference from the median (%)",
                                          plot,
                                          fmt::format("spread-{}", section.pictures.size() + 1)));
  }
  return section;
}

Section latest_run(const ReportData& results, Footnotes& footnotes) {
  const EntryGroup entries =
      results.select([](const Entry& entry) { return entry.sign == kFresh.sign; });
  return {.title = std::string(kFresh.section),
          .introduction = fmt::format(
              "Only these cells were measured again, and {} marks them on this page.", kFresh.sign),
          .tables = {table_of("Fresh figures", entries,
                              {{"Time (µs)", &Outcome::time_us}, {"Loss (%)", &Outcome::loss_pct}},
                              footnotes)}};
}

Section cells_not_current(const ReportData& results, Footnotes& footnotes) {
  const EntryGroup entries = results.select([](const Entry& entry) {
    return entry.outcome().has_failed() || entry.sign == kCarried.sign ||
           entry.sign == kWaiting.sign;
  });
  return {
      .title = std::string(kCarried.section),
      .introduction =
          "A figure marked † is carried forward from an earlier run. One marked ‡ is pending or "
          "deferred, and waits for a run. Each footnote gives the row's own note.",
      .tables = {table_of("Carried forward, pending, deferred or failed", entries, {}, footnotes)}};
}

}  // namespace wiretwin::reporting
