#include "analysis/import/paste.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "model/base/text.h"

namespace wiretwin::importing {
namespace {

/// No tool prints a line with more, and a wrong file should not cost memory.
constexpr std::size_t kMostWords = 4096;

std::string_view without_prefix(std::string_view line) {
  line = trimmed(line);
  while (line.starts_with("> ") || line.starts_with("^C")) {
    line = trimmed(line.substr(2));
  }
  return line;
}

/// Whether what precedes a program's name could precede it in a shell.
bool leads_to_command(std::string_view lead) {
  constexpr auto kLaunchers = std::to_array<std::string_view>(
      {"sudo",   "mpi",     "srun", "taskset", "numactl", "timeout", "ssh",
       "docker", "kubectl", "ip ",  "for ",    "do ",     "nohup",   "-",
       "./",     "/",       "~/",   "build/",  "\"",      "'",       "("});
  return lead.empty() || contains(first_word(lead), "=") || starts_with_any(lead, kLaunchers);
}

}  // namespace

void for_each_line(std::string_view text, const std::function<void(const Line&)>& take) {
  for (int number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    const Line line{without_prefix(text.substr(0, end)), number, end == text.size()};
    if (!line.text.empty()) {
      take(line);
    }
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

Words words_of(std::string_view text, std::string_view separators) {
  Words words;
  std::size_t start = text.find_first_not_of(separators);
  while (start != std::string_view::npos && words.size() < kMostWords) {
    const std::size_t end = text.find_first_of(separators, start);
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return words;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool contains_any(std::string_view text, std::span<const std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

std::string_view after(std::string_view text, std::string_view label) {
  const std::size_t found = text.find(label);
  return found == std::string_view::npos ? "" : trimmed(text.substr(found + label.size()));
}

std::string_view first_word(std::string_view text) {
  return text.substr(0, text.find_first_of(" \t"));
}

std::optional<double> leading_number(std::string_view text) {
  double number = 0;
  const auto read =
      std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number);
  return read.ec == std::errc{} ? std::optional(number) : std::nullopt;
}

std::optional<double> number_of(std::string_view word) {
  double number = 0;
  const char* const last = std::to_address(word.end());
  const auto read = std::from_chars(std::to_address(word.begin()), last, number);
  return read.ec == std::errc{} && read.ptr == last ? std::optional(number) : std::nullopt;
}

bool is_digits(std::string_view word) {
  return !word.empty() && std::ranges::all_of(word, [](char c) { return c >= '0' && c <= '9'; });
}

bool is_ellipsis(std::string_view line) {
  const std::string_view core = line.substr(std::min(line.find_first_not_of("#[(< "), line.size()));
  return core.starts_with("...") || core.starts_with("…") || core.starts_with("snip");
}

std::optional<CommandLine> CommandLine::find(std::string_view line,
                                             bool (*is_program)(std::string_view)) {
  CommandLine command;
  std::string_view lead;
  for (const std::string_view word : words_of(line, " \t'\"$")) {
    if (command.empty()) {
      const std::string_view name = word.substr(word.rfind('/') + 1);
      command.program_ = is_program(name) ? name : "";
      lead = line.substr(0, static_cast<std::size_t>(word.data() - line.data()));
    } else if (word.starts_with('|') || word == "&&" || word == ";" || word == "&") {
      break;
    } else {
      command.arguments_.emplace_back(word);
    }
  }
  if (command.empty()) {
    return std::nullopt;
  }
  const bool has_option = std::ranges::any_of(command.arguments_, [](const std::string& word) {
    return word.size() > 1 && word.front() == '-';
  });
  // A lone `#` may be a comment's or a heading's.
  const bool has_prompt = contains(lead, "$ ") || (contains(lead, "# ") && !lead.starts_with('#'));
  command.was_typed_ =
      has_prompt || (has_option && (leads_to_command(lead) || lead.starts_with("# ")));
  const std::string_view rest = line.substr(lead.size());
  command.is_in_background_ = rest.ends_with('&') || contains(rest, " & ");
  return command;
}

std::optional<std::string_view> CommandLine::value(std::string_view letter,
                                                   std::string_view name) const {
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    const std::string_view word = arguments_[i];
    if (word == letter || word == name) {
      return i + 1 < arguments_.size() ? std::string_view(arguments_[i + 1]) : "";
    }
    if (word.starts_with(name) && word[name.size()] == '=') {
      return word.substr(name.size() + 1);
    }
    if (!letter.empty() && word.starts_with(letter)) {
      return word.substr(letter.size());
    }
  }
  return std::nullopt;
}

bool CommandLine::has(std::string_view letter, std::string_view name) const {
  return value(letter, name).has_value();
}

std::optional<double> CommandLine::number(std::string_view letter, std::string_view name,
                                          double kilo) const {
  const std::string text = lower_case(value(letter, name).value_or(""));
  const std::optional<double> figure = leading_number(text);
  const std::size_t suffix = text.find_first_not_of("0123456789.");
  if (!figure || suffix == std::string::npos) {
    return figure;
  }
  const std::size_t power = std::string_view("kmgt").find(text[suffix]);
  return power == std::string_view::npos ? *figure : *figure * std::pow(kilo, power + 1);
}

}  // namespace wiretwin::importing
