// A stream's rate, loss and latency against its size or its target.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/report/render/words.h"
#include "analysis/report/sections/curve_set.h"
#include "analysis/report/sections/fields.h"
#include "analysis/report/sections/sections.h"
#include "model/network/ceilings.h"

namespace wiretwin::reporting {
namespace {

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
                      "Unpaced cells, and the results of a search for the highest rate without "
                      "loss. A line joins only cells that differ in nothing but size. The "
                      "ceilings are what the wire and PCIe could carry of this traffic."};
  Curves curves = rate_curves("size", "throughput against size", "Throughput (Gb/s)");
  curves.x.title = "Payload";
  curves.has_ceilings = true;
  curves.add_guides = add_ceilings;
  add_curves(section, results, results.select([](const Entry& entry) {
    return !entry.cell().is_collective() &&
           (!entry.cell().is_paced() || !allowed_loss(*entry.rows.front()).empty());
  }),
             curves);
  return section;
}

Section drop_curves(const ReportData& results, Footnotes& /*footnotes*/) {
  Section section{.title = "Drop curves",
                  .introduction =
                      "Paced cells. Where a curve leaves the diagonal, the pipeline has stopped "
                      "keeping up with its target. Loss begins somewhere between the last clean "
                      "target and the first lossy one, so no line joins the two."};
  const EntryGroup paced = results.select([](const Entry& entry) {
    return entry.cell().is_paced() && allowed_loss(*entry.rows.front()).empty();
  });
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
              .metric = metric_of(&Outcome::loss_pct),
              .has_onset = true});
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

}  // namespace wiretwin::reporting
