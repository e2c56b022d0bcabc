// Rules tied to the metrics of one set of results, before any node is judged.
#pragma once

#include <string>
#include <vector>

#include "analysis/rules/metrics.h"
#include "analysis/rules/rule_file.h"

namespace wiretwin::rules {

struct Check {
  bool is_variance() const { return rule->function == Function::variance && rule->criteria; }

  const Rule* rule = nullptr;
  std::vector<std::vector<std::size_t>> by_entry;  ///< The metrics that each entry matches.
  std::vector<std::size_t> metrics;                ///< All of those, once each.
  std::vector<double> baselines;                   ///< For `variance`, one for each of `metrics`.
};

/// One for each rule, which must outlive it. Throws InputError.
std::vector<Check> checks_of(const RuleFile& rules, const NodeMetrics& results,
                             const Baseline& baseline, std::vector<std::string>& warnings);

}  // namespace wiretwin::rules
