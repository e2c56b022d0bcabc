// Reads a rule file in SuperBench's format.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/rules/criteria.h"
#include "analysis/rules/entry.h"
#include "model/base/files.h"

namespace wiretwin::rules {

/// Rules and entries of `metrics` together, counting each use of an alias in full.
inline constexpr std::size_t kMostEntries = 10'000;

enum class Function { variance, value, failure_check, multi_rules };

struct Rule {
  /// The rule's place and name, and then the problem.
  InputError error(const std::string& problem) const;

  std::string name;
  Location where;
  Function function = Function::value;
  std::optional<Criteria> criteria;  ///< Without any, the rule stores its metrics' values.
  std::string category;
  bool is_stored = false;
  std::vector<MetricPattern> entries;
};

struct RuleFile {
  bool needs_baseline() const;

  std::string name;
  std::vector<Rule> rules;
  std::vector<std::string> warnings;
};

/// Throws InputError.
RuleFile read_rules(const TextFile& file);

}  // namespace wiretwin::rules
