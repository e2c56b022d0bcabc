// Traffic that changes with time: when its flows end, and how full the queues become.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/report/plot/plots.h"
#include "analysis/report/render/words.h"
#include "analysis/report/sections/fields.h"
#include "analysis/report/sections/sections.h"

namespace wiretwin::reporting {
namespace {

constexpr std::size_t kMostMoments = 160;
constexpr std::size_t kMostPorts = 3;

PlotSeries slowdown_series(std::string label, const Row& traced, double Slowdowns::* percentile) {
  PlotSeries series{std::move(label)};
  for (const Slowdowns& each : traced.slowdowns) {
    series.predicted.push_back({.x = static_cast<double>(each.up_to.count()),
                                .y = each.*percentile,
                                .status = Status::predicted});
  }
  return series;
}

/// One figure for each level. Of those that share a point the highest stands, so no peak is lost.
PlotSeries over_time(std::string label, const Timeline& timeline, std::span<const double> figures) {
  PlotSeries series{std::move(label)};
  const std::size_t step = (figures.size() + kMostMoments - 1) / kMostMoments;
  for (std::size_t first = 0; first < figures.size(); first += step) {
    const auto part = figures.subspan(first, std::min(step, figures.size() - first));
    series.predicted.push_back({.x = to_seconds(timeline.levels[first].time) * 1e3,
                                .y = std::ranges::max(part),
                                .status = Status::predicted});
  }
  return series;
}

double peak_of(const PlotSeries& series) {
  return series.predicted.empty() ? 0 : std::ranges::max(series.predicted, {}, &PlotPoint::y).y;
}

std::vector<PlotSeries> fullest_ports(const Timeline& timeline) {
  std::vector<PlotSeries> ports;
  for (const QueueTrace& queue : timeline.queues) {
    std::vector<double> kibibytes(std::min(queue.peaks.size(), timeline.levels.size()));
    for (std::size_t i = 0; i < kibibytes.size(); ++i) {
      kibibytes[i] = static_cast<double>(queue.peaks[i].count()) / 1024;
    }
    ports.push_back(over_time(queue.port, timeline, kibibytes));
  }
  std::ranges::stable_sort(ports, std::greater(), peak_of);
  ports.resize(std::min(ports.size(), kMostPorts));
  return ports;
}

PlotSeries fullest_ring(const Timeline& timeline) {
  std::vector<double> used(timeline.levels.size());
  std::ranges::transform(timeline.levels, used.begin(), &Level::ring);
  return over_time("The fullest ring", timeline, used);
}

}  // namespace

Section completion_times(const ReportData& results, Footnotes& footnotes) {
  const EntryGroup entries = results.select([](const Entry& entry) {
    return entry.cell().has_traffic_file() && (entry.own(metric_of(&Outcome::time_us)) ||
                                               entry.own(metric_of(&Outcome::slowdown_p50)));
  });
  Section section{
      .title = "Completion times",
      .introduction =
          "How long the flows of a traffic file take. A flow's slowdown is its time over the "
          "time that it would take alone. For a whole cell, the time is when its last flow ends.",
      .tables = {table_of("Times and slowdowns", entries,
                          {{"Flow's size (B)", &Outcome::flow_bytes},
                           {"Time (µs)", &Outcome::time_us},
                           {"Median slowdown", &Outcome::slowdown_p50},
                           {"99th slowdown", &Outcome::slowdown_p99}},
                          footnotes)}};
  for (const auto& [place, traced] : results.judged().traced) {
    if (traced.slowdowns.size() > 1) {
      section.pictures.push_back(
          draw_chart({.title = "Slowdown against flow size",
                      .subtitle = results.heading({&results.entry_of(place)}),
                      .x = {"Flows of up to this size", PlotAxis::Kind::bytes},
                      .y = {"Slowdown"},
                      .series = {slowdown_series("Median", traced, &Slowdowns::p50),
                                 slowdown_series("99th percentile", traced, &Slowdowns::p99)}},
                     fmt::format("slowdown-{}", section.pictures.size() + 1)));
    }
  }
  return section;
}

Section queues_over_time(const ReportData& results, Footnotes& /*footnotes*/) {
  Section section{
      .title = "Queues over time",
      .introduction =
          "The start of a run, simulated for this page; none of this is measured. It shows at "
          "most four cells with bursts, stalls or a traffic file."};
  for (const auto& [place, traced] : results.judged().traced) {
    const std::string cell = results.heading({&results.entry_of(place)});
    const auto draw = [&](const char* title, const char* axis, std::vector<PlotSeries> series) {
      std::erase_if(series, [](const PlotSeries& one) { return peak_of(one) == 0; });
      if (!series.empty()) {
        section.pictures.push_back(
            draw_chart({.title = title,
                        .subtitle = cell,
                        .x = {"Time (ms)"},
                        .y = {axis},
                        .series = std::move(series),
                        .has_marks = false},
                       fmt::format("queues-{}", section.pictures.size() + 1)));
      }
    };
    draw("The fullest switch ports, predicted", "Queue (KiB)", fullest_ports(traced.timeline));
    draw("The receive ring, predicted", "Descriptors in use", {fullest_ring(traced.timeline)});
  }
  return section;
}

}  // namespace wiretwin::reporting
