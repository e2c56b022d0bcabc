#include "analysis/rules/judge.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/rules/checks.h"
#include "model/base/text.h"

namespace wiretwin::rules {
namespace {

constexpr const char* kFailedTest = "FailedTest";

/// The rules' work on one node.
class NodeJudge {
 public:
  NodeJudge(const Node& node, const NodeMetrics& results)
      : verdict{.name = node.name}, node_(node), metrics_(results.metrics) {
    for (const std::string& failure : node.failures) {
      note(kFailedTest, failure);
      verdict.is_defective = true;
    }
  }

  double value_of(std::size_t metric) const {
    const auto found = std::ranges::lower_bound(node_.readings, metric, {}, &MetricValue::metric);
    return found != node_.readings.end() && found->metric == metric ? found->value : kMissing;
  }

  void apply(const Check& check) {
    const Rule& rule = *check.rule;
    Stored outcome;
    if (!rule.criteria) {
      for (const std::size_t metric : check.metrics) {
        outcome.values[metrics_[metric]] = seen(metric);
      }
    } else if (rule.function == Function::multi_rules) {
      outcome.violations = combine(rule, *rule.criteria);
    } else {
      outcome.violations = count_violations(check, *rule.criteria) +
                           (rule.function == Function::failure_check ? count_absences(check) : 0);
    }
    if (rule.is_stored) {
      stored_.push_back(std::move(outcome));
    } else {
      verdict.is_defective |= outcome.violations > 0;
    }
  }

  NodeVerdict verdict;
  bool has_a_value = false;
  /// What was not checked, each to be followed by the nodes that it holds for.
  std::set<std::string> gaps;

 private:
  void note(const std::string& category, std::string detail) {
    verdict.categories.insert(category);
    verdict.details.insert(std::move(detail));
  }

  double seen(std::size_t metric) {
    const double value = value_of(metric);
    if (std::isnan(value)) {
      gaps.insert("missing metrics fail no node without a `failure_check`; some are missing");
    }
    has_a_value |= !std::isnan(value);
    return value;
  }

  double combine(const Rule& rule, const Criteria& criteria) {
    const std::optional<bool> is_violated = criteria.holds({.stored = stored_});
    if (!is_violated) {
      gaps.insert(rule.error("it divides by zero or has no values, and so passes,").what());
    } else if (*is_violated) {
      note(rule.category, rule.name + ":" + criteria.text);
    }
    return is_violated.value_or(false) ? 1 : 0;
  }

  double count_violations(const Check& check, const Criteria& criteria) {
    double violations = 0;
    for (std::size_t i = 0; i < check.metrics.size(); ++i) {
      const std::string& metric = metrics_[check.metrics[i]];
      const double value = seen(check.metrics[i]);
      if (std::isnan(value)) {
        note(kFailedTest, metric + "_miss");
        continue;
      }
      const double baseline = check.baselines[i];
      const double figure = check.is_variance() ? (value - baseline) / baseline : value;
      const std::optional<bool> is_violated = criteria.holds({figure});
      if (!is_violated) {
        throw check.rule->error(
            fmt::format("the criteria divide by zero or have no real value for {}, from {} on {}",
                        figure, in_quotes(metric), in_quotes(node_.name)));
      }
      if (*is_violated) {
        ++violations;
        note(check.rule->category,
             check.is_variance()
                 ? fmt::format("{}(B/L: {:.4f} VAL: {:.4f} VAR: {:.2f}% Rule:{})", metric, baseline,
                               value, 100 * figure, criteria.text)
                 : fmt::format("{}(VAL: {:.4f} Rule:{})", metric, value, criteria.text));
      }
    }
    return violations;
  }

  /// Entries that match nothing, or anything that this node lacks.
  double count_absences(const Check& check) {
    double absences = 0;
    for (std::size_t i = 0; i < check.by_entry.size(); ++i) {
      const std::vector<std::size_t>& matches = check.by_entry[i];
      if (matches.empty()) {
        note(check.rule->category, check.rule->entries[i].text() + "_miss");
      }
      if (matches.empty() || std::ranges::any_of(matches, [&](std::size_t metric) {
            return std::isnan(value_of(metric));
          })) {
        ++absences;
      }
    }
    return absences;
  }

  const Node& node_;
  const std::vector<std::string>& metrics_;
  std::vector<Stored> stored_;
};

/// The metrics to list. Those that `variance` judges have their baseline.
std::map<std::size_t, std::optional<double>> listed_metrics(const std::vector<Check>& checks,
                                                            const NodeMetrics& results,
                                                            Listing listing) {
  std::map<std::size_t, std::optional<double>> listed;
  for (std::size_t metric = 0; listing == Listing::all && metric < results.metrics.size();
       ++metric) {
    listed[metric];
  }
  std::size_t checked = 0;
  for (const Check& check : checks) {
    checked += check.metrics.size();
    for (std::size_t i = 0; i < check.metrics.size(); ++i) {
      std::optional<double>& baseline = listed[check.metrics[i]];
      if (check.rule->criteria && listing == Listing::defective) {
        baseline = check.is_variance() ? std::optional(check.baselines[i]) : std::nullopt;
      }
    }
  }
  const std::size_t each = std::max({checked, listed.size(), checks.size()});
  if (static_cast<double>(results.nodes.size() * each) > kMostChecks) {
    throw InputError({results.source},
                     fmt::format("{} nodes times {} metrics is over the limit of {:.0f}; split it",
                                 results.nodes.size(), each, kMostChecks));
  }
  return listed;
}

std::string some_of(const std::vector<std::string>& nodes) {
  return nodes.size() == 1
             ? in_quotes(nodes.front())
             : fmt::format("{} and {} more", in_quotes(nodes.front()), nodes.size() - 1);
}

}  // namespace

Verdicts judge(const NodeMetrics& results, const RuleFile& rules, const Baseline& baseline,
               Listing listing) {
  Verdicts verdicts{.listing = listing, .warnings = rules.warnings};
  std::ranges::copy(results.warnings, std::back_inserter(verdicts.warnings));
  const std::vector<Check> checks = checks_of(rules, results, baseline, verdicts.warnings);
  const auto listed = listed_metrics(checks, results, listing);
  for (const auto& [metric, mark] : listed) {
    verdicts.columns.push_back({results.metrics[metric], mark.has_value()});
  }
  std::map<std::string, std::vector<std::string>> gaps;
  bool has_a_value = false;
  for (const Node& node : results.nodes) {
    NodeJudge trial(node, results);
    for (const Check& check : checks) {
      trial.apply(check);
    }
    has_a_value |= trial.has_a_value;
    if (trial.verdict.is_defective) {
      ++verdicts.defective;
    } else {
      ++verdicts.passed;
      trial.verdict = {.name = node.name};
      for (const std::string& gap : trial.gaps) {
        gaps[gap].push_back(node.name);
      }
    }
    if (trial.verdict.is_defective || listing == Listing::all) {
      for (const auto& [metric, mark] : listed) {
        const double value = trial.value_of(metric);
        trial.verdict.figures.push_back(mark ? (value - *mark) / *mark : value);
      }
      verdicts.nodes.push_back(std::move(trial.verdict));
    }
  }
  if (!has_a_value && verdicts.defective == 0) {
    throw InputError({results.source},
                     fmt::format("no node has a value for any metric that {} names", rules.name));
  }
  for (const auto& [gap, nodes] : gaps) {
    verdicts.warnings.push_back(fmt::format("{} on {}", gap, some_of(nodes)));
  }
  std::ranges::stable_sort(verdicts.nodes, [](const NodeVerdict& a, const NodeVerdict& b) {
    return std::tie(a.categories, a.details) > std::tie(b.categories, b.details);
  });
  return verdicts;
}

}  // namespace wiretwin::rules
