// A figure against the size or the target. A line joins only cells that differ in nothing else.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/report/plot/plots.h"
#include "analysis/report/render/words.h"
#include "analysis/report/sections/fields.h"
#include "analysis/report/sections/sections.h"
#include "model/network/ceilings.h"

namespace wiretwin::reporting {
namespace {

constexpr std::size_t kMostCharts = 8;
constexpr std::size_t kMostPoints = 40;

struct Curves {
  std::string name;
  std::string title;
  std::string_view swept = "payload_bytes";
  PlotAxis x{"Size", PlotAxis::Kind::bytes};
  PlotAxis y;
  Metric metric = rate;
  Metric low;
  Metric high;
  bool has_ceilings = false;
  void (*add_guides)(const EntryGroup& entries, Chart& chart, std::string& remark) = nullptr;
};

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

/// One entry for each place, from left to right.
EntryGroup in_order(const EntryGroup& sweep, std::string_view swept) {
  const auto place = [&](const Entry& entry) { return place_of(entry, swept); };
  EntryGroup ordered;
  for (const EntryGroup& same : group_by(sweep, place)) {
    ordered.push_back(&preferred(same));
  }
  std::ranges::sort(ordered, {}, [&](const Entry* entry) { return place(*entry); });
  return ordered;
}

PlotSeries series_of(const EntryGroup& sweep, const Curves& curves) {
  PlotSeries series;
  for (const Entry* entry : sweep) {
    const double x = place_of(*entry, curves.swept);
    if (const Figure y = entry->measured(curves.metric); y && curves.y.can_show(*y)) {
      series.measured.push_back({.x = x, .y = *y, .status = entry->status});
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
              .y = curves.y};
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

void add_ceilings(const EntryGroup& entries, Chart& chart, std::string& remark) {
  const Entry& first = *entries.front();
  if (first.cell().has_fabric() || crossed_no_nic(*first.rows.front()) ||
      (first.is_on_unknown_hardware() && !first.setup->is_stated("link_gbps"))) {
    return;
  }
  EntryGroup sizes = in_order(entries, "payload_bytes");
  thin_out(sizes, kMostPoints);
  std::array guides{Guide{"The wire's ceiling"}, Guide{"PCIe's ceiling"}};
  double highest = 0;
  for (const Entry* entry : sizes) {
    const Ceilings ceilings = ceilings_of(*entry->setup);
    const double size = place_of(*entry, "payload_bytes");
    guides[0].points.push_back({size, ceilings.wire.in_gbps()});
    guides[1].points.push_back({size, ceilings.pcie.in_gbps()});
    highest = std::max(highest, ceilings.lowest().in_gbps());
  }
  for (Guide& guide : guides) {
    const double top = std::ranges::max(guide.points, {}, &PlotPoint::y).y;
    if (top > 2.5 * highest) {
      remark = fmt::format("{} is off the scale, at up to {} Gb/s.", guide.label, number(top));
    } else {
      chart.guides.push_back(std::move(guide));
    }
  }
}

void add_target(const EntryGroup& entries, Chart& chart, std::string& /*remark*/) {
  const double most = place_of(*in_order(entries, "target_gbps").back(), "target_gbps");
  chart.guides.push_back({"The target, met in full", {{0, 0}, {most, most}}});
}

}  // namespace

Section throughput_against_size(const ReportData& results, Footnotes& /*footnotes*/) {
  Section section{.title = "Throughput against size",
                  .introduction =
                      "Unpaced cells. A line joins only cells that differ in nothing but size. The "
                      "ceilings are what the wire and PCIe could carry of this traffic."};
  Curves curves = rate_curves("size", "throughput against size", "Throughput (Gb/s)");
  curves.x.title = "Payload";
  curves.has_ceilings = true;
  curves.add_guides = add_ceilings;
  add_curves(section, results, results.select([](const Entry& entry) {
    return !entry.cell().is_collective() && !entry.cell().is_paced();
  }),
             curves);
  return section;
}

Section drop_curves(const ReportData& results, Footnotes& /*footnotes*/) {
  Section section{.title = "Drop curves",
                  .introduction =
                      "Paced cells. Where a curve leaves the diagonal, the pipeline has stopped "
                      "keeping up with its target."};
  const EntryGroup paced =
      results.select([](const Entry& entry) { return entry.cell().is_paced(); });
  Curves delivered = rate_curves("delivered", "delivered against target", "Delivered (Gb/s)");
  delivered.swept = "target_gbps";
  delivered.x = {"Target (Gb/s)"};
  delivered.add_guides = add_target;
  add_curves(section, results, paced, delivered);
  add_curves(section, results, paced,
             {.name = "loss",
              .title = "loss against target",
              .swept = delivered.swept,
              .x = delivered.x,
              .y = {"Packets lost (%)"},
              .metric = metric_of(&Outcome::loss_pct)});
  return section;
}

Section latency(const ReportData& results, Footnotes& footnotes) {
  const EntryGroup entries = results.select([](const Entry& entry) {
    return entry.own(metric_of(&Outcome::latency_p50_us)) ||
           entry.own(metric_of(&Outcome::latency_p99_us));
  });
  Section section{.title = "Latency",
                  .introduction =
                      "From the sending application to the receiving one, queues included. For "
                      "ping-pong it is half a round trip, or the whole of a read's.",
                  .tables = {table_of("Percentiles, as the mean of the repeats", entries,
                                      {{"Median (µs)", &Outcome::latency_p50_us},
                                       {"99th (µs)", &Outcome::latency_p99_us},
                                       {"99.9th (µs)", &Outcome::latency_p999_us}},
                                      footnotes)}};
  Curves curves{.name = "latency",
                .title = "median latency against size",
                .y = {"Median latency (µs)", PlotAxis::Kind::logarithmic},
                .metric = metric_of(&Outcome::latency_p50_us),
                .low = metric_of(&Outcome::latency_p50_us_low),
                .high = metric_of(&Outcome::latency_p50_us_high)};
  add_curves(section, results, entries, curves);
  if (section.pictures.empty()) {
    curves.title = "median latency against target";
    curves.swept = "target_gbps";
    curves.x = {"Target (Gb/s)"};
    EntryGroup paced = entries;
    std::erase_if(paced, [](const Entry* entry) { return !entry->cell().is_paced(); });
    add_curves(section, results, paced, curves);
  }
  return section;
}

Section collectives(const ReportData& results, Footnotes& footnotes) {
  const EntryGroup entries = results.select([](const Entry& entry) {
    return entry.cell().is_collective() && !entry.cell().is_llm_step();
  });
  Section section{.title = "Collectives",
                  .introduction =
                      "Bus bandwidth is as nccl-tests defines it, but in Gb/s: divide by 8 for its "
                      "GB/s. It shows large sizes best, and time shows small ones."};
  add_curves(section, results, entries,
             rate_curves("bus-bandwidth", "bus bandwidth against size", "Bus bandwidth (Gb/s)"));
  add_curves(section, results, entries,
             {.name = "time",
              .title = "time against size",
              .y = {"Time (µs)", PlotAxis::Kind::logarithmic},
              .metric = metric_of(&Outcome::time_us),
              .low = metric_of(&Outcome::time_us_low),
              .high = metric_of(&Outcome::time_us_high)});
  if (section.pictures.empty()) {
    section.tables = {
        table_of("Bus bandwidth and time", entries, {{"Time (µs)", &Outcome::time_us}}, footnotes)};
  }
  return section;
}

Section llm_steps(const ReportData& results, Footnotes& footnotes) {
  const EntryGroup entries =
      results.select([](const Entry& entry) { return entry.cell().is_llm_step(); });
  return {.title = "An LLM's step",
          .introduction =
              "One forward step. The network's share is the time spent waiting for communication.",
          .tables = {table_of("Time and tokens a second", entries,
                              {{"Time (µs)", &Outcome::time_us},
                               {"Tokens/s", &Outcome::tokens_per_s},
                               {"Network (%)", &Outcome::network_pct}},
                              footnotes)}};
}

}  // namespace wiretwin::reporting
