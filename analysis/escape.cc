#include "analysis/escape.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <ranges>

namespace wiretwin {
namespace {

bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

bool is_alphanumeric(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; }

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

/// The bytes of the first character. 0 if it is not UTF-8, is a control, reverses the text after
/// it, or is forbidden in XML.
std::size_t showable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) {
    return std::iscntrl(lead) == 0 ? 1 : 0;
  }
  if (length == 1 || length > std::min<std::size_t>(4, text.size()) ||
      !std::ranges::all_of(text.substr(1, length - 1), continues_character)) {
    return 0;
  }
  unsigned code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    code = code << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  constexpr auto kLeast = std::to_array<unsigned>({0xA0, 0x800, 0x10000});
  const auto within = [&](unsigned first, unsigned last) { return first <= code && code <= last; };
  const bool is_barred = within(0x2028, 0x202E) || within(0x2066, 0x2069) ||
                         within(0xD800, 0xDFFF) || within(0xFFFE, 0xFFFF);
  return within(kLeast.at(length - 2), 0x10FFFF) && !is_barred ? length : 0;
}

std::string showable(std::string_view text) {
  std::string clean;
  while (!text.empty()) {
    const std::size_t length = showable_length(text);
    if (length > 0) {
      clean += text.substr(0, length);
    } else {
      clean += static_cast<unsigned char>(text.front()) < 0x80 ? " " : "\uFFFD";
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return clean;
}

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

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char letter) {
    return is_alphanumeric(letter) || is_one_of(letter, "-_./,:=+%");
  };
  if (!text.empty() && text.front() != '=' && std::ranges::all_of(text, is_plain)) {
    return std::string(text);
  }
  const bool needs_codes = showable(text) != text;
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

std::string shortened(std::string_view text, std::size_t characters) {
  std::size_t seen = 0;
  std::size_t cut = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (continues_character(text[i])) {
      continue;
    }
    if (++seen > characters) {
      return std::string(text.substr(0, cut)) + "…";
    }
    cut = i;
  }
  return std::string(text);
}

}  // namespace wiretwin
