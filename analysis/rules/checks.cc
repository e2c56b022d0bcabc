#include "analysis/rules/checks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "model/base/text.h"

namespace wiretwin::rules {
namespace {

/// A few real metrics: of that entry's benchmark, or else the first of each.
std::string examples_for(const MetricPattern& entry, const NodeMetrics& results) {
  constexpr std::size_t kExamples = 6;
  const bool has_benchmark = std::ranges::any_of(results.metrics, [&](const std::string& metric) {
    return benchmark_of(metric) == benchmark_of(entry.text());
  });
  std::set<std::string_view> kinds;
  std::vector<std::string> examples;
  for (const bool wants_rates : {true, false}) {
    for (const std::string_view metric : results.metrics) {
      const std::string_view kind = has_benchmark
                                        ? metric.substr(0, metric.find(':', metric.find('/')))
                                        : benchmark_of(metric);
      if (examples.size() < kExamples &&
          (!has_benchmark || benchmark_of(metric) == benchmark_of(entry.text())) &&
          (!wants_rates || metric.find("/gbps:") != std::string_view::npos) &&
          kinds.insert(kind).second) {
        examples.push_back(in_quotes(metric));
      }
    }
  }
  return fmt::format("it has metrics such as {}", fmt::join(examples, ", "));
}

Check matched(const Rule& rule, const NodeMetrics& results) {
  Check check{.rule = &rule};
  std::set<std::size_t> all;
  for (const MetricPattern& entry : rule.entries) {
    std::vector<std::size_t>& own = check.by_entry.emplace_back();
    for (std::size_t metric = 0; metric < results.metrics.size(); ++metric) {
      if (entry.matches(results.metrics[metric])) {
        own.push_back(metric);
      }
    }
    all.insert(own.begin(), own.end());
  }
  check.metrics.assign(all.begin(), all.end());
  for (const std::size_t metric : all) {
    if (const auto fault = results.unreadable.find(results.metrics[metric]);
        fault != results.unreadable.end()) {
      throw InputError(fault->second);
    }
  }
  return check;
}

double needed_baseline(const Rule& rule, const std::string& metric, const Baseline& baseline) {
  if (baseline.source.empty()) {
    throw rule.error("`variance` needs a baseline; give --baseline FILE");
  }
  const double figure = baseline.of(metric);
  if (std::isnan(figure)) {
    throw rule.error(fmt::format("no baseline for {} in {}", in_quotes(metric), baseline.source));
  }
  if (figure == 0 || std::isinf(figure)) {
    throw rule.error(fmt::format("the baseline of {} in {} is {}; judge it with `function: value`",
                                 in_quotes(metric), baseline.source, figure));
  }
  return figure;
}

void check_named_metrics(const Rule& rule, const std::vector<Check>& stored,
                         const NodeMetrics& results) {
  if (!rule.criteria) {
    return;
  }
  for (const auto& [label, name] : rule.criteria->named_metrics) {
    const auto name_of = [&](std::size_t metric) { return results.metrics[metric]; };
    if (std::ranges::count(stored[label].metrics, name, name_of) == 0) {
      throw rule.error(fmt::format("rule {} stores no metric {}",
                                   in_quotes(stored[label].rule->name), in_quotes(name)));
    }
  }
}

void report_unmatched(const std::vector<Check>& checks, const NodeMetrics& results,
                      std::vector<std::string>& warnings) {
  const bool judges_nothing =
      std::ranges::all_of(checks, [](const Check& check) { return check.metrics.empty(); }) &&
      std::ranges::all_of(results.nodes, [](const Node& node) { return node.failures.empty(); });
  for (const Check& check : checks) {
    for (std::size_t i = 0; i < check.by_entry.size(); ++i) {
      if (!check.by_entry[i].empty()) {
        continue;
      }
      const MetricPattern& entry = check.rule->entries[i];
      if (judges_nothing) {
        throw InputError(entry.where(), fmt::format("no rule matches any metric of {}; {}",
                                                    results.source, examples_for(entry, results)));
      }
      warnings.push_back(fmt::format("{}: rule {}: {} matches nothing in {}; {}",
                                     entry.where().text(), in_quotes(check.rule->name),
                                     in_quotes(entry.text()), results.source,
                                     examples_for(entry, results)));
    }
  }
}

}  // namespace

std::vector<Check> checks_of(const RuleFile& rules, const NodeMetrics& results,
                             const Baseline& baseline, std::vector<std::string>& warnings) {
  std::vector<bool> has_value(results.metrics.size());
  for (const Node& node : results.nodes) {
    for (const MetricValue& reading : node.readings) {
      has_value[reading.metric] = true;
    }
  }
  std::vector<Check> checks;
  std::vector<Check> stored;
  for (const Rule& rule : rules.rules) {
    check_named_metrics(rule, stored, results);
    Check check = matched(rule, results);
    for (const std::size_t metric : check.metrics) {
      check.baselines.push_back(check.is_variance() && has_value[metric]
                                    ? needed_baseline(rule, results.metrics[metric], baseline)
                                    : kMissing);
    }
    if (rule.is_stored) {
      stored.push_back(check);
    }
    checks.push_back(std::move(check));
  }
  report_unmatched(checks, results, warnings);
  return checks;
}

}  // namespace wiretwin::rules
