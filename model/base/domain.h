// What a named value may be, and how it is read from text and written back.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace wiretwin {

/// Unknown, a number in its domain's unit, or text.
using Value = std::variant<std::monostate, double, std::string>;

inline bool is_known(const Value& value) { return !std::holds_alternative<std::monostate>(value); }

/// Empty for an unknown value. A number reads back exactly.
std::string to_text(const Value& value);

/// Rounds to six significant digits, which is more than any prediction is worth.
double rounded_figure(double figure);

enum class Unit { none, percent, bytes, seconds, milliseconds, microseconds, nanoseconds, gbps };

std::string_view symbol(Unit unit);
/// What may follow a number of that unit, such as `KiB`.
std::vector<std::string_view> suffixes_for(Unit unit);

/// The length of a unit of time, in seconds.
double seconds_in(Unit unit);

struct Domain {
  enum class Kind { real, whole, choice, flag, text };

  static constexpr Domain real(double min, double max, Unit unit = Unit::none) {
    return {.kind = Kind::real, .unit = unit, .min = min, .max = max};
  }
  static constexpr Domain whole(double min, double max, Unit unit = Unit::none) {
    return {.kind = Kind::whole, .unit = unit, .min = min, .max = max};
  }
  /// The choices stand in the order of the enumeration that holds them.
  static constexpr Domain one_of(std::span<const std::string_view> choices) {
    return {.kind = Kind::choice, .choices = choices};
  }
  static constexpr Domain one_of(std::span<const std::string_view> choices,
                                 std::span<const std::string_view> other_names) {
    return {.kind = Kind::choice, .choices = choices, .other_names = other_names};
  }
  static constexpr Domain flag() { return {.kind = Kind::flag}; }
  static constexpr Domain text() { return {.kind = Kind::text}; }

  bool is_numeric() const { return kind == Kind::real || kind == Kind::whole; }

  /// Reads `64KiB`, `100 Gb/s` and the like. Throws SettingError for `name`.
  Value parse(std::string_view name, std::string_view typed) const;

  /// What would be right, such as "a whole number from 1 to 64".
  std::string describe() const;

  Kind kind = Kind::text;
  Unit unit = Unit::none;
  double min = 0;
  double max = 0;
  bool or_zero = false;  ///< Zero is allowed too, with a meaning of its own.
  std::span<const std::string_view> choices;
  std::span<const std::string_view> other_names;  ///< Of the first choices, in their order.
};

/// True for `1,024` and `8.000`, which mean one thing in English and another in German.
bool looks_like_thousands(std::string_view number);
/// And no point.
bool has_one_comma(std::string_view number);
/// A spreadsheet's decimal comma becomes a point, unless it may set off thousands.
std::string with_plain_decimal(std::string_view number);

}  // namespace wiretwin
