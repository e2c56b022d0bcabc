// The pieces that criteria are built of, with Python's meaning. A flag is 0 or 1.
#pragma once

#include "analysis/rules/criteria.h"

namespace wiretwin::rules {

struct Term {
  /// `map` is a stored rule's values by metric, and `values` is its `.values()`.
  enum class Kind { number, flag, map, values };

  Kind kind = Kind::number;
  std::function<double(const CriteriaInput&)> evaluate;  ///< For a number or a flag.
  std::size_t label = 0;                                 ///< For the others.
};

/// One step of a chain such as `0 < x <= 1`.
struct Comparison {
  std::string sign;
  Term right;
};

Term constant(double value, Term::Kind kind);
Term arithmetic(const std::string& sign, Term left, Term right);
Term compared(Term first, std::vector<Comparison> chain);
/// `left and right`, or else `left or right`.
Term connected(bool is_and, Term left, Term right);
Term conditional(Term condition, Term then, Term otherwise);
/// `name` is `-`, `abs`, `not` or `bool`.
Term applied(std::string_view name, Term operand);
/// `min` or `max`, of several numbers or of one `.values()`. It passes over missing values.
Term extreme(bool is_min, std::vector<Term> operands);

}  // namespace wiretwin::rules
