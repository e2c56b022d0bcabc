#include "analysis/rules/metrics.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/rules/entry.h"
#include "model/base/text.h"

namespace wiretwin::rules {

Node& ResultsBuilder::node(const std::string& name) {
  return nodes_.try_emplace(name, Node{.name = name}).first->second;
}

void ResultsBuilder::add(Node& node, const std::string& metric, double value, int line) {
  const std::size_t place = places_.try_emplace(metric, places_.size()).first->second;
  if (!std::isnan(value)) {
    node.readings.push_back({place, value, line});
  }
}

void ResultsBuilder::add_unreadable(const std::string& metric, const Location& where,
                                    const std::string& problem) {
  places_.try_emplace(metric, places_.size());
  results_.unreadable.try_emplace(
      metric, fmt::format("{}: {} {}", where.text(), in_quotes(metric), problem));
}

NodeMetrics ResultsBuilder::finish() {
  std::vector<std::size_t> sorted_places(places_.size());
  for (const auto& [metric, place] : std::map(places_.begin(), places_.end())) {
    sorted_places[place] = results_.metrics.size();
    results_.metrics.push_back(metric);
  }
  for (auto& [name, node] : nodes_) {
    for (MetricValue& reading : node.readings) {
      reading.metric = sorted_places[reading.metric];
    }
    std::ranges::stable_sort(node.readings, {}, &MetricValue::metric);
    // To let the last of two values win would make the verdict depend on their order.
    for (std::size_t i = 1; i < node.readings.size(); ++i) {
      const MetricValue& first = node.readings[i - 1];
      const MetricValue& second = node.readings[i];
      if (first.metric == second.metric && first.value != second.value) {
        add_unreadable(results_.metrics[first.metric], {results_.source, second.line},
                       fmt::format("is both {} and {}{}; keep one", first.value, second.value,
                                   name.empty() ? "" : " on " + in_quotes(name)));
      }
    }
    std::ranges::sort(node.failures);
    results_.nodes.push_back(std::move(node));
  }
  return std::move(results_);
}

double Baseline::of(const std::string& metric) const {
  const std::size_t last_sign = metric.find_last_of("/:");
  const bool has_rank = last_sign != std::string::npos && metric[last_sign] == ':';
  std::vector names{metric, metric.substr(0, has_rank ? last_sign : metric.find('/'))};
  if (!has_rank) {
    names.emplace_back(benchmark_of(metric));
  }
  for (const std::string& name : names) {
    if (const auto fault = unreadable.find(name); fault != unreadable.end()) {
      throw InputError(fault->second);
    }
    if (const auto found = figures.find(name); found != figures.end()) {
      return found->second;
    }
  }
  return kMissing;
}

}  // namespace wiretwin::rules
