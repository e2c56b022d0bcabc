// What rules judge: each node's figures by metric, and a baseline for them.
#pragma once

#include <cstddef>
#include <limits>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/base/error.h"

namespace wiretwin::rules {

inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

struct MetricValue {
  std::size_t metric = 0;  ///< Its place in `NodeMetrics::metrics`.
  double value = 0;
  int line = 0;
};

struct Node {
  std::string name;
  std::vector<MetricValue> readings;
  std::vector<std::string> failures;  ///< Runs that failed. Each makes the node defective.
};

/// Nodes and metrics stand in the order of their names, whatever their order in the file.
struct NodeMetrics {
  std::string source;
  std::vector<std::string> metrics;
  std::vector<Node> nodes;
  /// Why a metric cannot be judged. That is an error only once a rule names it.
  std::map<std::string, std::string> unreadable;
  std::vector<std::string> warnings;
};

class ResultsBuilder {
 public:
  explicit ResultsBuilder(const std::string& source) : results_{.source = source} {}

  /// The node of that name, which is new or not. Valid until `finish`.
  Node& node(const std::string& name);
  /// A missing value only makes the metric known.
  void add(Node& node, const std::string& metric, double value, int line = 0);
  void add_unreadable(const std::string& metric, const Location& where, const std::string& problem);

  NodeMetrics finish();

 private:
  NodeMetrics results_;
  std::map<std::string, Node> nodes_;
  std::unordered_map<std::string, std::size_t> places_;  ///< In the order of their coming.
};

struct Baseline {
  /// By the full name; or else without the `:rank` or, if it has none, by the benchmark's name.
  /// NaN if there is none. Throws InputError if it is unreadable.
  double of(const std::string& metric) const;

  std::string source;  ///< Empty if none was given.
  std::map<std::string, double> figures;
  std::map<std::string, std::string> unreadable;
};

}  // namespace wiretwin::rules
