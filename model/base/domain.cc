#include "model/base/domain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <vector>

#include "model/base/error.h"
#include "model/base/text.h"

namespace wiretwin {
namespace {

struct Suffix {
  std::string_view text;
  double factor;
};

constexpr auto kSizeSuffixes = std::to_array<Suffix>({{"B", 1},
                                                      {"kB", 1e3},
                                                      {"MB", 1e6},
                                                      {"GB", 1e9},
                                                      {"KiB", 0x1p10},
                                                      {"MiB", 0x1p20},
                                                      {"GiB", 0x1p30},
                                                      // As nccl-tests and iperf3 mean them.
                                                      {"K", 0x1p10},
                                                      {"M", 0x1p20},
                                                      {"G", 0x1p30}});
constexpr auto kTimeSuffixes = std::to_array<Suffix>({{"ps", 1e-12},
                                                      {"ns", 1e-9},
                                                      {"us", 1e-6},
                                                      {"µs", 1e-6},
                                                      {"ms", 1e-3},
                                                      {"s", 1},
                                                      {"min", 60},
                                                      {"h", 3600}});
constexpr auto kRateSuffixes = std::to_array<Suffix>({{"Mb/s", 1e-3},
                                                      {"Mbps", 1e-3},
                                                      {"Mbit/s", 1e-3},
                                                      {"Gb/s", 1},
                                                      {"Gbps", 1},
                                                      {"Gbit/s", 1},
                                                      {"GbE", 1},
                                                      {"G", 1},
                                                      {"MB/s", 8e-3},
                                                      {"MBps", 8e-3},
                                                      {"GB/s", 8},
                                                      {"GBps", 8}});
constexpr auto kPercentSuffixes = std::to_array<Suffix>({{"%", 1}});

std::span<const Suffix> suffixes_of(Unit unit) {
  switch (unit) {
    case Unit::none:
      return {};
    case Unit::percent:
      return kPercentSuffixes;
    case Unit::bytes:
      return kSizeSuffixes;
    case Unit::gbps:
      return kRateSuffixes;
    default:
      return kTimeSuffixes;
  }
}

/// The exact spelling goes first, because only its case tells `GB/s` from `Gb/s`.
std::optional<double> factor_of(std::string_view suffix, Unit unit) {
  const auto suffixes = suffixes_of(unit);
  auto found = std::ranges::find(suffixes, suffix, &Suffix::text);
  if (found == suffixes.end()) {
    found = std::ranges::find(suffixes, lower_case(suffix),
                              [](const Suffix& known) { return lower_case(known.text); });
  }
  if (found == suffixes.end()) {
    return std::nullopt;
  }
  return found->factor / seconds_in(unit);
}

/// In `GB/S` the capital may mean bytes, or only that all is in capitals.
bool is_bits_or_bytes(std::string_view suffix, Unit unit) {
  const auto suffixes = suffixes_of(unit);
  return suffix.find('B') != std::string_view::npos &&
         std::ranges::count(suffixes, suffix, &Suffix::text) == 0 &&
         std::ranges::count(suffixes, lower_case(suffix),
                            [](const Suffix& known) { return lower_case(known.text); }) > 1;
}

double round_to_digits(double figure, int digits) {
  std::array<char, 32> text{};
  const auto written =
      std::to_chars(text.begin(), text.end(), figure, std::chars_format::scientific, digits - 1);
  std::from_chars(text.data(), written.ptr, figure);
  return figure;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

double parse_number(const Domain& domain, std::string_view name, std::string_view text) {
  const auto refuse = [&](const std::string& problem) {
    return SettingError(std::string(name), fmt::format("{} {}; expected {}", in_quotes(text),
                                                       problem, domain.describe()));
  };
  const std::string_view digits = text.substr(text.starts_with('+') ? 1 : 0);
  const char* const last = std::to_address(digits.end());
  double number = 0;
  const auto [stop, error] = std::from_chars(std::to_address(digits.begin()), last, number);
  if (error == std::errc::invalid_argument || !std::isfinite(number)) {
    throw refuse("is not a number");
  }
  // In a list, `1,024` arrives as 1 and 024.
  const bool leading_zero = digits.size() > 1 && digits[0] == '0' && is_digit(digits[1]);
  if (leading_zero || (domain.kind == Domain::Kind::whole && looks_like_thousands(digits))) {
    throw refuse("is ambiguous: write it without thousands separators or leading zeros");
  }
  const std::string_view suffix = trimmed(std::string_view(stop, last));
  if (suffix.starts_with(',')) {
    throw refuse("has a comma: a decimal takes a point, and a sweep is written [a, b]");
  }
  if (is_bits_or_bytes(suffix, domain.unit)) {
    throw refuse("is ambiguous: write Gb/s or Mb/s for bits, and GB/s or MB/s for bytes");
  }
  if (!suffix.empty()) {
    const auto factor = factor_of(suffix, domain.unit);
    if (!factor) {
      const std::vector<std::string_view> known = suffixes_for(domain.unit);
      throw refuse(known.empty() ? "is not a number"
                                 : fmt::format("has no known unit ({})", fmt::join(known, ", ")));
    }
    // Rounded, so that 640us and 0.64 are the same number of milliseconds.
    number = round_to_digits(number * *factor, 14);
  }
  const bool in_range = number >= domain.min && number <= domain.max;
  if (error != std::errc{} || (!in_range && (!domain.or_zero || number != 0))) {
    throw refuse("is out of range");
  }
  if (domain.kind == Domain::Kind::whole && number != std::floor(number)) {
    throw refuse("is not a whole number");
  }
  return number == 0 ? 0 : number;  // Never -0.
}

std::string parse_choice(const Domain& domain, std::string_view name, std::string_view text) {
  const auto other = std::ranges::find(domain.other_names, canonical_name(text), canonical_name);
  const auto found = other != domain.other_names.end()
                         ? domain.choices.begin() + (other - domain.other_names.begin())
                         : std::ranges::find(domain.choices, canonical_name(text), canonical_name);
  if (found == domain.choices.end()) {
    throw SettingError(
        std::string(name),
        fmt::format("{} is not known; {}", in_quotes(text),
                    suggestion(text, {domain.choices.begin(), domain.choices.end()})));
  }
  return std::string(*found);
}

std::string parse_flag(std::string_view name, std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "yes" || word == "on" || word == "1") {
    return "true";
  }
  if (word == "false" || word == "no" || word == "off" || word == "0") {
    return "false";
  }
  throw SettingError(std::string(name), in_quotes(text) + " is not known; use true or false");
}

}  // namespace

std::string to_text(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) {
    return fmt::format("{}", *number);
  }
  return is_known(value) ? std::get<std::string>(value) : std::string();
}

double rounded_figure(double figure) { return round_to_digits(figure, 6); }

std::string_view symbol(Unit unit) {
  constexpr auto kSymbols =
      std::to_array<std::string_view>({"", "%", "B", "s", "ms", "us", "ns", "Gb/s"});
  return kSymbols.at(static_cast<std::size_t>(unit));
}

std::vector<std::string_view> suffixes_for(Unit unit) {
  std::vector<std::string_view> texts;
  std::ranges::transform(suffixes_of(unit), std::back_inserter(texts), &Suffix::text);
  return texts;
}

double seconds_in(Unit unit) {
  switch (unit) {
    case Unit::milliseconds:
      return 1e-3;
    case Unit::microseconds:
      return 1e-6;
    case Unit::nanoseconds:
      return 1e-9;
    default:
      return 1;
  }
}

Value Domain::parse(std::string_view name, std::string_view typed) const {
  const std::string_view word = trimmed(typed);
  if (word.empty()) {
    throw SettingError(std::string(name), "has no value; expected " + describe());
  }
  switch (kind) {
    case Kind::choice:
      return parse_choice(*this, name, word);
    case Kind::flag:
      return parse_flag(name, word);
    case Kind::text:
      return std::string(word);
    default:
      return parse_number(*this, name, word);
  }
}

std::string Domain::describe() const {
  switch (kind) {
    case Kind::choice:
      return fmt::format("one of {}", fmt::join(choices, ", "));
    case Kind::flag:
      return "true or false";
    case Kind::text:
      return "text";
    default:
      return fmt::format("{}a {}number from {} to {}{}{}", or_zero ? "0, or " : "",
                         kind == Kind::whole ? "whole " : "", min, max,
                         unit == Unit::none ? "" : " ", symbol(unit));
  }
}

bool has_one_comma(std::string_view number) {
  return std::ranges::count(number, ',') == 1 && number.find('.') == std::string_view::npos;
}

std::string with_plain_decimal(std::string_view number) {
  std::string text(number);
  if (has_one_comma(number) &&
      !looks_like_thousands(number.substr(0, number.find_first_not_of("0123456789,")))) {
    std::ranges::replace(text, ',', '.');
  }
  return text;
}

bool looks_like_thousands(std::string_view number) {
  const std::size_t mark = number.find_first_of(".,");
  return mark >= 1 && mark <= 3 && number.size() == mark + 4 && number[0] != '0' &&
         std::ranges::count_if(number, is_digit) == std::ssize(number) - 1;
}

}  // namespace wiretwin
