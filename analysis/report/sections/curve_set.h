// A figure against a setting. A line joins only cells that differ in nothing else.
#pragma once

#include "analysis/report/data/results.h"
#include "analysis/report/plot/plots.h"

namespace wiretwin::reporting {

inline constexpr std::size_t kMostPoints = 40;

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
  bool has_onset = false;
  void (*add_guides)(const EntryGroup& entries, Chart& chart, std::string& remark) = nullptr;
};

/// Of the rate, with its intervals.
Curves rate_curves(std::string name, std::string title, const std::string& axis);

double place_of(const Entry& entry, std::string_view swept);
/// One entry for each place, from left to right.
EntryGroup in_order(const EntryGroup& sweep, std::string_view swept);

void add_curves(Section& section, const ReportData& results, EntryGroup entries,
                const Curves& curves);

}  // namespace wiretwin::reporting
