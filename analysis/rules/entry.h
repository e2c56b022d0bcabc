// One entry of a rule's `metrics`: a metric's name, or a regular expression within one benchmark.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "model/base/error.h"

namespace wiretwin::rules {

/// `mem-bw` for `mem-bw:pinned/h2d_bw:0`.
std::string_view benchmark_of(std::string_view metric);

class MetricPattern {
 public:
  /// Throws InputError for a bad expression.
  MetricPattern(std::string text, Location where);

  const std::string& text() const { return text_; }
  const Location& where() const { return where_; }

  /// The expression is not anchored. Throws InputError if it takes too many steps.
  bool matches(std::string_view metric) const;

 private:
  struct Compiled;

  std::string text_;
  Location where_;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace wiretwin::rules
