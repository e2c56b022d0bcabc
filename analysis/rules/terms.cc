#include "analysis/rules/terms.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace wiretwin::rules {
namespace {

using Kind = Term::Kind;

double flag(bool value) { return value ? 1 : 0; }

Kind common_kind(const Term& a, const Term& b) { return a.kind == b.kind ? a.kind : Kind::number; }

double power(double base, double exponent) {
  const double result = std::pow(base, exponent);
  if (std::isfinite(base) && std::isfinite(exponent) && !std::isfinite(result)) {
    throw std::domain_error("no real power");
  }
  return result;
}

/// Python's remainder has the divisor's sign, and its `//` agrees with that remainder.
double divide(std::string_view sign, double a, double b) {
  if (b == 0) {
    throw std::domain_error("division by zero");
  }
  if (sign == "/") {
    return a / b;
  }
  double rest = std::fmod(a, b);
  if (rest != 0 && (rest < 0) != (b < 0)) {
    rest += b;
  }
  return sign == "%" ? rest : std::round((a - rest) / b);
}

double calculate(std::string_view sign, double a, double b) {
  if (sign == "+" || sign == "-") {
    return sign == "+" ? a + b : a - b;
  }
  if (sign == "*" || sign == "**") {
    return sign == "*" ? a * b : power(a, b);
  }
  return divide(sign, a, b);
}

bool relates(std::string_view sign, double a, double b) {
  if (sign == "!=") {
    return a != b;
  }
  return (sign.starts_with('<') && a < b) || (sign.starts_with('>') && a > b) ||
         (sign.ends_with('=') && a == b);
}

}  // namespace

std::optional<bool> Criteria::holds(const CriteriaInput& argument) const {
  try {
    return evaluate(argument) != 0;
  } catch (const std::domain_error&) {
    return std::nullopt;
  }
}

Term constant(double value, Kind kind) {
  return {kind, [value](const CriteriaInput&) { return value; }};
}

Term arithmetic(const std::string& sign, Term left, Term right) {
  return {Kind::number, [sign, a = std::move(left), b = std::move(right)](const CriteriaInput& of) {
            return calculate(sign, a.evaluate(of), b.evaluate(of));
          }};
}

Term compared(Term first, std::vector<Comparison> chain) {
  return {Kind::flag,
          [start = std::move(first), steps = std::move(chain)](const CriteriaInput& of) {
            double left = start.evaluate(of);
            for (const Comparison& step : steps) {
              const double right = step.right.evaluate(of);
              if (!relates(step.sign, left, right)) {
                return flag(false);
              }
              left = right;
            }
            return flag(true);
          }};
}

Term connected(bool is_and, Term left, Term right) {
  const Kind kind = common_kind(left, right);
  return {kind, [is_and, a = std::move(left), b = std::move(right)](const CriteriaInput& of) {
            const double first = a.evaluate(of);
            return (first != 0) == is_and ? b.evaluate(of) : first;
          }};
}

Term conditional(Term condition, Term then, Term otherwise) {
  const Kind kind = common_kind(then, otherwise);
  return {kind,
          [test = std::move(condition), a = std::move(then), b = std::move(otherwise)](
              const CriteriaInput& of) { return (test.evaluate(of) != 0 ? a : b).evaluate(of); }};
}

Term applied(std::string_view name, Term operand) {
  if (name == "not" || name == "bool") {
    return {Kind::flag, [wanted = name == "bool", a = std::move(operand)](const CriteriaInput& of) {
              return flag((a.evaluate(of) != 0) == wanted);
            }};
  }
  return {Kind::number, [is_abs = name == "abs", a = std::move(operand)](const CriteriaInput& of) {
            return is_abs ? std::abs(a.evaluate(of)) : -a.evaluate(of);
          }};
}

Term extreme(bool is_min, std::vector<Term> operands) {
  const bool of_flags =
      std::ranges::all_of(operands, [](const Term& term) { return term.kind == Kind::flag; });
  return {of_flags ? Kind::flag : Kind::number,
          [is_min, terms = std::move(operands)](const CriteriaInput& of) {
            double best = std::numeric_limits<double>::quiet_NaN();
            const auto take = [&](double value) {
              best = is_min ? std::fmin(best, value) : std::fmax(best, value);
            };
            for (const Term& term : terms) {
              if (term.kind != Kind::values) {
                take(term.evaluate(of));
                continue;
              }
              for (const auto& [metric, value] : of.stored[term.label].values) {
                take(value);
              }
            }
            if (std::isnan(best)) {
              throw std::domain_error("no values");
            }
            return best;
          }};
}

}  // namespace wiretwin::rules
