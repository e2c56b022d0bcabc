#include "model/base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>

#include "model/base/clean_text.h"

namespace wiretwin {
namespace {

constexpr std::size_t kLongestQuote = 80;
constexpr auto kSpaces = std::to_array<std::string_view>({" ", "\t", "\r", "\n", kNoBreakSpace});

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : kSpaces) {
      text.remove_prefix(text.starts_with(space) ? space.size() : 0);
      text.remove_suffix(text.ends_with(space) ? space.size() : 0);
    }
  }
  return text;
}

std::vector<std::string_view> words_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find_first_of(separators));
    if (!trimmed(part).empty()) {
      words.push_back(trimmed(part));
    }
    text.remove_prefix(std::min(text.size(), part.size() + 1));
  }
  return words;
}

bool starts_with_any(std::string_view text, std::span<const std::string_view> starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return text.starts_with(start); });
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return lower;
}

std::string canonical_name(std::string_view name) {
  std::string canonical = lower_case(trimmed(name));
  std::ranges::replace_if(canonical, [](char c) { return c == ' ' || c == '-'; }, '_');
  return canonical;
}

bool starts_comment(std::string_view text) {
  constexpr auto kErrors = std::to_array<std::string_view>(
      {"#DIV/0!", "#ERROR!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!", "#VALUE!"});
  return text.starts_with('#') &&
         std::ranges::none_of(kErrors, [&](auto error) { return text.starts_with(error); });
}

std::string printable(std::string_view text) {
  std::string safe(text);
  std::ranges::replace_if(safe, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  return safe;
}

std::string in_quotes(std::string_view text) {
  return fmt::format("'{}{}'", printable(text.substr(0, kLongestQuote)),
                     text.size() > kLongestQuote ? "..." : "");
}

std::optional<std::string_view> nearest_name(std::string_view word,
                                             const std::vector<std::string_view>& names) {
  const std::string typed = lower_case(word.substr(0, kLongestQuote));
  std::optional<std::string_view> best;
  std::size_t best_distance = std::min(2 + typed.size() / 3, 3 + typed.size() / 8);
  for (const std::string_view name : names) {
    // People shorten names: `payload` for `payload_bytes`, `spark` for `dgx-spark`.
    const bool shortened = typed.size() >= 4 && name.find(typed) != std::string_view::npos;
    std::size_t distance = shortened ? 1 : edit_distance(typed, name);
    if (typed.size() >= 5) {
      distance = std::min(distance, 1 + edit_distance(typed, name.substr(0, name.find('_'))));
    }
    if (distance < best_distance) {
      best = name;
      best_distance = distance;
    }
  }
  return best;
}

std::string suggestion(std::string_view word, const std::vector<std::string_view>& names) {
  std::string all = fmt::format("use one of: {}", fmt::join(names, ", "));
  const auto near = nearest_name(word, names);
  if (!near) {
    return all;
  }
  return names.size() > 8 ? fmt::format("did you mean '{}'?", *near)
                          : fmt::format("did you mean '{}'? ({})", *near, all);
}

}  // namespace wiretwin
