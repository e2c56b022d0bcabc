// A rule's criteria: a Python lambda, parsed and never executed. True means violated.
//
//   const Criteria slow = parse_criteria("lambda x: x < -0.05");
//   slow.holds({.figure = -0.5});  // true
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace wiretwin::rules {

inline constexpr std::size_t kLongestCriteria = 2000;
inline constexpr int kCriteriaDepthLimit = 32;

/// A stored rule, as `multi_rules` may name it.
struct Label {
  std::string name;
  bool is_map = false;  ///< Of metric to value. If not, it is a count of violations.
};

/// What a stored rule gave on one node.
struct Stored {
  double violations = 0;
  std::map<std::string_view, double> values;  ///< NaN where the node lacks the metric.
};

struct CriteriaInput {
  double figure = 0;
  std::span<const Stored> stored;  ///< One for each label.
};

struct Criteria {
  /// Empty where Python would raise an error, as for a division by zero.
  std::optional<bool> holds(const CriteriaInput& argument) const;

  std::string text;
  std::function<double(const CriteriaInput&)> evaluate;
  /// Each `label["rule"]["metric"]`: the label's index, and the metric.
  std::vector<std::pair<std::size_t, std::string>> named_metrics;
};

/// The lambda takes a number or, if `labels` are given, the map of them. Throws InputError for
/// anything outside the subset.
Criteria parse_criteria(const std::string& text,
                        std::optional<std::span<const Label>> labels = std::nullopt);

}  // namespace wiretwin::rules
