// Takes apart text that was copied from a terminal.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wiretwin::importing {

using Words = std::vector<std::string_view>;

struct Line {
  std::string_view text;  ///< Trimmed, and without what a quoted reply puts first.
  int number = 0;
  bool is_unfinished = false;  ///< The text ends within it.
};

/// Skips blank lines.
void for_each_line(std::string_view text, const std::function<void(const Line&)>& take);

Words words_of(std::string_view text, std::string_view separators = " \t");

bool contains(std::string_view text, std::string_view part);
bool contains_any(std::string_view text, std::span<const std::string_view> parts);

/// The trimmed text after the first `label`; empty if there is none.
std::string_view after(std::string_view text, std::string_view label);
std::string_view first_word(std::string_view text);

/// The number that `text` starts with, `inf` and `nan` included.
std::optional<double> leading_number(std::string_view text);
/// The same, if nothing follows it.
std::optional<double> number_of(std::string_view word);
bool is_digits(std::string_view word);
/// Whether the line stands for others that its author left out.
bool is_ellipsis(std::string_view line);

/// A command as it was typed after a prompt.
class CommandLine {
 public:
  /// The command in `line` whose program passes the test, wherever that is installed.
  static std::optional<CommandLine> find(std::string_view line,
                                         bool (*is_program)(std::string_view));

  bool empty() const { return program_.empty(); }
  const std::string& program() const { return program_; }
  /// Whether a prompt or its options show it to be a command, and not a sentence about one.
  bool was_typed() const { return was_typed_; }
  bool is_in_background() const { return is_in_background_; }
  bool has(std::string_view letter, std::string_view name) const;
  /// The value of `-s 4K`, `-s4K`, `--size 4K` or `--size=4K`, where K is `kilo`.
  std::optional<double> number(std::string_view letter, std::string_view name,
                               double kilo = 1024) const;

  std::optional<std::string_view> value(std::string_view letter, std::string_view name) const;

 private:
  std::string program_;
  std::vector<std::string> arguments_;
  bool was_typed_ = false;
  bool is_in_background_ = false;
};

}  // namespace wiretwin::importing
