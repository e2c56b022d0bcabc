#include "analysis/rules/criteria.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "analysis/rules/terms.h"
#include "model/base/error.h"
#include "model/base/field.h"
#include "model/base/text.h"

namespace wiretwin::rules {
namespace {

using Kind = Term::Kind;
using Tokens = std::initializer_list<std::string_view>;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_in_word(char letter) {
  const auto code = static_cast<unsigned char>(letter);
  return std::isalnum(code) != 0 || letter == '_' || code >= 0x80;
}

bool starts_number(std::string_view text) {
  text.remove_prefix(text.starts_with('.') ? 1 : 0);
  return !text.empty() && is_digit(text.front());
}

/// The length of the number, word, string or sign that starts the text.
std::size_t token_length(std::string_view text) {
  if (starts_number(text)) {
    const auto digits_from = [&](std::size_t at) {
      return std::min(text.find_first_not_of("0123456789._", at), text.size());
    };
    const std::size_t end = digits_from(0);
    const std::size_t exponent = text.find_first_not_of("eE+-", end);
    const bool has_exponent = exponent < text.size() && is_digit(text[exponent]) &&
                              (text[end] == 'e' || text[end] == 'E');
    return has_exponent ? digits_from(exponent) : end;
  }
  if (text.starts_with('"') || text.starts_with('\'')) {
    return std::min(text.find(text.front(), 1), text.size() - 1) + 1;
  }
  for (const std::string_view sign : {"<=", ">=", "==", "!=", "**", "//"}) {
    if (text.starts_with(sign)) {
      return sign.size();
    }
  }
  const auto word = std::ranges::find_if_not(text, is_in_word) - text.begin();
  return std::min(std::max<std::size_t>(static_cast<std::size_t>(word), 1), text.size());
}

/// A function for each level of Python's precedence, from the loosest.
// NOLINTBEGIN(misc-no-recursion): a grammar, of bounded depth
class Parser {
 public:
  Parser(std::string_view text, std::optional<std::span<const Label>> labels)
      : rest_(trimmed(text)), labels_(labels) {}

  Criteria lambda() {
    expect("lambda");
    if (peek().empty() || !is_in_word(peek().front()) || starts_number(peek())) {
      refuse("the argument's name");
    }
    parameter_ = take();
    expect(":");
    Term body = expression();
    if (!rest_.empty() && !rest_.starts_with('#')) {
      refuse("an operator or the end");
    }
    if (body.kind != Kind::flag) {
      throw InputError("it must give True or False; compare it with something, or use bool()");
    }
    return {.evaluate = std::move(body.evaluate), .named_metrics = std::move(named_metrics_)};
  }

 private:
  std::string_view peek() const { return rest_.substr(0, token_length(rest_)); }

  std::string take() {
    std::string token(peek());
    rest_ = trimmed(rest_.substr(token.size()));
    return token;
  }

  bool is_next(Tokens tokens) const { return std::ranges::count(tokens, peek()) > 0; }
  bool accept(std::string_view token) { return peek() == token && !take().empty(); }

  void expect(std::string_view token) {
    if (!accept(token)) {
      refuse(in_quotes(token));
    }
  }

  [[noreturn]] void refuse(const std::string& wanted) const {
    throw InputError(
        fmt::format("expected {}, not {}", wanted, rest_.empty() ? "the end" : in_quotes(peek())));
  }

  static Term scalar(Term term) {
    if (!term.evaluate) {
      throw InputError("a rule that stores values is no number; use min() or max() of .values()");
    }
    return term;
  }

  Term nested(Term (Parser::*level)()) {
    if (++depth_ > kCriteriaDepthLimit) {
      throw InputError(
          fmt::format("nested deeper than the limit of {} levels", kCriteriaDepthLimit));
    }
    Term term = (this->*level)();
    --depth_;
    return term;
  }

  Term expression() {
    Term then = disjunction();
    if (!accept("if")) {
      return then;
    }
    Term condition = scalar(disjunction());
    expect("else");
    return conditional(std::move(condition), scalar(std::move(then)),
                       scalar(nested(&Parser::expression)));
  }

  /// Operators that group from the left.
  Term series(Tokens signs, Term (Parser::*operand)()) {
    Term left = (this->*operand)();
    while (is_next(signs)) {
      const std::string sign = take();
      Term right = scalar((this->*operand)());
      left = sign == "and" || sign == "or"
                 ? connected(sign == "and", scalar(std::move(left)), std::move(right))
                 : arithmetic(sign, scalar(std::move(left)), std::move(right));
    }
    return left;
  }

  Term disjunction() { return series({"or"}, &Parser::conjunction); }
  Term conjunction() { return series({"and"}, &Parser::negation); }
  Term negation() {
    return accept("not") ? applied("not", scalar(nested(&Parser::negation))) : comparison();
  }

  Term comparison() {
    Term first = sum();
    std::vector<Comparison> chain;
    while (is_next({"<", "<=", ">", ">=", "==", "!="})) {
      std::string sign = take();
      chain.push_back({std::move(sign), scalar(sum())});
    }
    return chain.empty() ? std::move(first) : compared(scalar(std::move(first)), std::move(chain));
  }

  Term sum() { return series({"+", "-"}, &Parser::product); }
  Term product() { return series({"*", "/", "//", "%"}, &Parser::factor); }

  Term factor() {
    if (accept("-")) {
      return applied("-", scalar(nested(&Parser::factor)));
    }
    if (accept("+")) {
      return {Kind::number, scalar(nested(&Parser::factor)).evaluate};
    }
    Term base = atom();
    if (!accept("**")) {
      return base;
    }
    return arithmetic("**", scalar(std::move(base)), scalar(nested(&Parser::factor)));
  }

  Term atom() {
    if (accept("(")) {
      Term inner = nested(&Parser::expression);
      expect(")");
      return inner;
    }
    if (accept(parameter_)) {
      return labels_ ? label(*labels_)
                     : Term{Kind::number, [](const CriteriaInput& of) { return of.figure; }};
    }
    if (is_next({"True", "False"})) {
      return constant(take() == "True" ? 1 : 0, Kind::flag);
    }
    return is_next({"min", "max", "abs", "bool"}) ? call(take()) : number();
  }

  Term number() {
    std::string digits(peek());
    std::erase(digits, '_');
    const char* const last = std::to_address(digits.cend());
    double value = 0;
    const auto [end, error] = std::from_chars(digits.c_str(), last, value);
    if (!starts_number(peek()) || end != last || error != std::errc()) {
      refuse(
          fmt::format("a number, {}, True, False, min, max, abs or bool", in_quotes(parameter_)));
    }
    take();
    return constant(value, Kind::number);
  }

  Term call(const std::string& name) {
    expect("(");
    std::vector<Term> operands;
    do {
      operands.push_back(nested(&Parser::expression));
    } while (accept(",") && peek() != ")");
    expect(")");
    const bool is_single = operands.size() == 1;
    if (name == "abs" || name == "bool") {
      if (!is_single) {
        throw InputError(name + "() takes one number");
      }
      return applied(name, scalar(std::move(operands.front())));
    }
    if (!std::ranges::all_of(operands, [&](const Term& term) {
          return is_single ? term.kind == Kind::values : static_cast<bool>(term.evaluate);
        })) {
      throw InputError(name + "() takes several numbers, or one stored rule's .values()");
    }
    return extreme(name == "min", std::move(operands));
  }

  /// `["text"]`.
  std::string key() {
    expect("[");
    const std::string_view token = peek();
    if (token.size() < 2 || token.find_first_of("'\"") != 0 || token.back() != token.front()) {
      refuse("a name in quotes");
    }
    take();
    expect("]");
    return std::string(token.substr(1, token.size() - 2));
  }

  Term label(std::span<const Label> labels) {
    const std::string name = key();
    const Label* const found = find_named(labels, name);
    if (found == nullptr) {
      throw InputError(
          fmt::format("{} is not an earlier rule with `store: true`{}", in_quotes(name),
                      labels.empty() ? "" : "; " + printable(suggestion(name, names_in(labels)))));
    }
    const auto index = static_cast<std::size_t>(found - labels.data());
    if (!found->is_map) {
      return {Kind::number,
              [index](const CriteriaInput& of) { return of.stored[index].violations; }};
    }
    if (peek() == "[") {
      const std::string metric = named_metrics_.emplace_back(index, key()).second;
      return {Kind::number, [index, metric](const CriteriaInput& of) {
                return of.stored[index].values.at(metric);
              }};
    }
    if (!accept(".")) {
      return {.kind = Kind::map, .label = index};
    }
    for (const std::string_view token : {"values", "(", ")"}) {
      expect(token);
    }
    return {.kind = Kind::values, .label = index};
  }

  std::string_view rest_;
  std::optional<std::span<const Label>> labels_;
  std::string parameter_;
  std::vector<std::pair<std::size_t, std::string>> named_metrics_;
  int depth_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

Criteria parse_criteria(const std::string& text, std::optional<std::span<const Label>> labels) {
  if (text.size() > kLongestCriteria) {
    throw InputError(fmt::format("longer than the limit of {} bytes", kLongestCriteria));
  }
  Criteria criteria = Parser(text, labels).lambda();
  criteria.text = trimmed(text);
  return criteria;
}

}  // namespace wiretwin::rules
