// Applies rules to every node.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "analysis/rules/metrics.h"
#include "analysis/rules/rule_file.h"

namespace wiretwin::rules {

/// Nodes times the metrics that are checked or listed.
inline constexpr double kMostChecks = 20e6;

/// The defective nodes with the metrics that the rules name, or every node with all its metrics.
enum class Listing { defective, all };

struct MetricColumn {
  std::string name;
  bool is_difference = false;  ///< It holds (value - baseline) / baseline.
};

struct NodeVerdict {
  std::string name;
  bool is_defective = false;
  std::set<std::string> categories;
  std::multiset<std::string> details;
  std::vector<double> figures;  ///< One for each column; NaN where it is missing.
};

struct Verdicts {
  Listing listing{};
  std::vector<MetricColumn> columns;
  std::vector<NodeVerdict> nodes;  ///< Descending by categories and details, and then by name.
  std::size_t defective = 0;
  std::size_t passed = 0;
  std::vector<std::string> warnings;
};

/// Throws InputError if the rules match nothing, or a baseline that they need is missing or zero.
Verdicts judge(const NodeMetrics& results, const RuleFile& rules, const Baseline& baseline,
               Listing listing);

}  // namespace wiretwin::rules
