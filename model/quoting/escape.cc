#include "model/quoting/escape.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <ranges>

#include "model/quoting/unicode.h"

namespace wiretwin {
namespace {

bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

bool is_alphanumeric(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; }

/// Whether it ends in something like `:smile`.
bool opens_emoji(std::string_view text) {
  const auto start = std::ranges::find_if(text | std::views::reverse, [](char letter) {
    return !is_alphanumeric(letter) && !is_one_of(letter, "_+-");
  });
  return start != text.rend() && *start == ':';
}

/// Character references mean the same in HTML, XML and every Markdown; backslashes do not.
template <class IsMarkup>
std::string with_references(std::string_view raw, IsMarkup is_markup) {
  const std::string text = showable(raw);
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (is_markup(std::string_view(text).substr(0, i), text[i], text[i + 1])) {
      escaped += fmt::format("&#{};", static_cast<int>(text[i]));
    } else {
      escaped += text[i];
    }
  }
  return escaped;
}

}  // namespace

std::string escape_xml(std::string_view text) {
  return with_references(
      text, [](std::string_view, char letter, char) { return is_one_of(letter, "&<>\"'"); });
}

std::string escape_markdown(std::string_view text) {
  return with_references(text, [](std::string_view before, char letter, char next) {
    switch (letter) {
      case '_':
        return before.empty() || !is_alphanumeric(before.back()) || !is_alphanumeric(next);
      case ':':
        return next == '/' || opens_emoji(before);
      case '.':
        return before.ends_with("www");
      case '=':
      case '+':
        return next == letter;
      default:
        return is_one_of(letter, "&<>\"\\`*[]{}|#~^$@");
    }
  });
}

std::string escape_url(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    escaped += is_alphanumeric(letter) || is_one_of(letter, "-._")
                   ? std::string(1, letter)
                   : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  }
  return escaped;
}

std::string shell_word(std::string_view text, ShellControls controls) {
  const auto is_plain = [](char letter) {
    return is_alphanumeric(letter) || is_one_of(letter, "-_./,:=+%");
  };
  if (!text.empty() && text.front() != '=' && std::ranges::all_of(text, is_plain)) {
    return std::string(text);
  }
  const bool needs_codes = controls == ShellControls::as_codes && showable(text) != text;
  std::string word = needs_codes ? "$'" : "'";
  for (const char letter : text) {
    if (needs_codes && !is_plain(letter)) {
      word += fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
    } else {
      word += letter == '\'' ? "'\\''" : std::string(1, letter);
    }
  }
  return word + "'";
}

std::string shell_arguments(std::span<const std::string> words) {
  std::string line;
  for (const std::string& word : words) {
    line.append(line.empty() ? "" : " ").append(shell_word(word, ShellControls::as_they_are));
  }
  return line;
}

}  // namespace wiretwin
