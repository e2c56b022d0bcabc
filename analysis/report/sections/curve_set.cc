#include "analysis/report/sections/curve_set.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/report/render/words.h"
#include "analysis/report/sections/fields.h"

namespace wiretwin::reporting {
namespace {

constexpr std::size_t kMostCharts = 8;

PlotSeries series_of(const EntryGroup& sweep, const Curves& curves) {
  PlotSeries series;
  for (const Entry* entry : sweep) {
    const double x = place_of(*entry, curves.swept);
    if (const Figure y = entry->measured(curves.metric); y && curves.y.can_show(*y)) {
      series.measured.push_back({.x = x, .y = *y, .status = entry->status, .sign = entry->sign});
    }
    if (const Figure y = entry->predicted(curves.metric); y && curves.y.can_show(*y)) {
      series.predicted.push_back({x, *y, curves.low ? entry->predicted(curves.low) : std::nullopt,
                                  curves.high ? entry->predicted(curves.high) : std::nullopt,
                                  Status::predicted});
    }
  }
  return series;
}

Picture picture_of(const ReportData& results, const EntryGroup& entries, const Curves& curves,
                   std::size_t number) {
  Chart chart{.title = entries.front()->kind + ": " + curves.title,
              .subtitle = results.label(entries),
              .x = curves.x,
              .y = curves.y,
              .has_onset = curves.has_onset};
  const std::vector<std::size_t> varying = results.varying_in(entries);
  std::size_t thinned = 0;
  for (EntryGroup& sweep : results.sweeps_of(entries, {curves.swept})) {
    thinned += thin_out(sweep, kMostPoints);
    PlotSeries& series = chart.series.emplace_back(series_of(sweep, curves));
    series.label = results.label(sweep, varying);
    if (series.label.empty()) {
      series.label = entries.front()->kind;
    }
  }
  std::string remark;
  if (curves.add_guides != nullptr) {
    curves.add_guides(entries, chart, remark);
  }
  Picture picture = draw_chart(chart, fmt::format("{}-{}", curves.name, number));
  picture.remark = listed({remark, left_out(thinned, "point")}, " ");
  return picture;
}

}  // namespace

Curves rate_curves(std::string name, std::string title, const std::string& axis) {
  return {.name = std::move(name),
          .title = std::move(title),
          .y = {axis},
          .low = rate_low,
          .high = rate_high};
}

double place_of(const Entry& entry, std::string_view swept) {
  return std::get<double>(setting_named(swept).get(entry.cell()));
}

EntryGroup in_order(const EntryGroup& sweep, std::string_view swept) {
  const auto place = [&](const Entry& entry) { return place_of(entry, swept); };
  EntryGroup ordered;
  for (const EntryGroup& same : group_by(sweep, place)) {
    ordered.push_back(&preferred(same));
  }
  std::ranges::sort(ordered, {}, [&](const Entry* entry) { return place(*entry); });
  return ordered;
}

void add_curves(Section& section, const ReportData& results, EntryGroup entries,
                const Curves& curves) {
  // The ceilings follow from these, so a chart has one of each.
  const Names hardware{"platform",   "link_gbps", "mtu",   "rails",  "pcie_gen",
                       "pcie_lanes", "direction", "hosts", "roce_op"};
  std::erase_if(entries, [&](const Entry* entry) {
    const Figure figure = entry->own(curves.metric);
    return !figure || !curves.y.can_show(*figure);
  });
  std::vector<EntryGroup> charts;
  for (const EntryGroup& alike :
       results.split_by(entries, curves.has_ceilings ? hardware : Names{"platform"})) {
    std::vector<EntryGroup> sweeps;
    for (const EntryGroup& sweep : results.sweeps_of(alike, {curves.swept})) {
      if (EntryGroup ordered = in_order(sweep, curves.swept); ordered.size() > 1) {
        sweeps.push_back(std::move(ordered));
      }
    }
    const std::size_t first = charts.size();
    const std::size_t parts = (sweeps.size() + kSeriesStyles - 1) / kSeriesStyles;
    charts.resize(first + parts);
    for (std::size_t i = 0; i < sweeps.size(); ++i) {
      EntryGroup& chart = charts[first + i * parts / sweeps.size()];
      chart.insert(chart.end(), sweeps[i].begin(), sweeps[i].end());
    }
  }
  section.remarks.push_back(keep_largest(charts, kMostCharts, "figure"));
  for (std::size_t i = 0; i < charts.size(); ++i) {
    section.pictures.push_back(picture_of(results, charts[i], curves, i + 1));
  }
}

}  // namespace wiretwin::reporting
