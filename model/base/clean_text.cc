#include "model/base/clean_text.h"

#include <algorithm>

#include "model/base/text.h"

namespace wiretwin {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr char kEscape = '\x1b';

/// Drops a Markdown fence around the whole text. Its lines stay, so that the others keep their
/// numbers.
void remove_fence(std::string& text) {
  constexpr std::string_view kFence = "```";
  const std::string_view body = trimmed(text);
  const std::size_t first_line = body.find('\n');
  if (body.starts_with(kFence) && body.ends_with(kFence) && first_line != std::string_view::npos) {
    text.erase(text.rfind(kFence));
    text.erase(text.find(kFence), first_line);
  }
}

/// The length of the escape sequence that `text` starts with, as ECMA-48 defines them.
std::size_t escape_length(std::string_view text) {
  const auto end_at = [&](std::size_t from, auto is_last) {
    std::size_t end = from;
    while (end < text.size() && text[end] != '\n' && !is_last(text[end])) {
      ++end;
    }
    return end < text.size() && text[end] != '\n' ? end + 1 : end;
  };
  if (text.starts_with("\x1b[")) {
    return end_at(2, [](char c) { return c >= '@' && c <= '~'; });
  }
  if (text.starts_with("\x1b]")) {
    const std::size_t end = end_at(2, [](char c) { return c == '\a' || c == kEscape; });
    return text[end - 1] == kEscape ? end - 1 : end;
  }
  return end_at(1, [](char c) { return c >= '0' && c <= '~'; });
}

struct Replacement {
  std::size_t length = 0;
  std::string_view text;
};

/// `replace` is given the rest of the text from each `start` on.
std::string with_replacements(std::string_view text, char start,
                              Replacement (*replace)(std::string_view)) {
  std::string result;
  result.reserve(text.size());
  while (true) {
    const std::size_t kept = std::min(text.find(start), text.size());
    result += text.substr(0, kept);
    if (kept == text.size()) {
      return result;
    }
    const Replacement found = replace(text.substr(kept));
    result += found.text;
    text.remove_prefix(kept + found.length);
  }
}

}  // namespace

void require_text(std::string_view bytes, const Location& where) {
  if (bytes.find('\0') != std::string_view::npos) {
    throw InputError(where,
                     "this is binary, or UTF-16 without a byte order mark; save it as UTF-8");
  }
}

std::string text_of_file(std::string bytes) {
  if (bytes.starts_with(kByteOrderMark)) {
    bytes.erase(0, kByteOrderMark.size());
  }
  if (bytes.find('\n') == std::string::npos) {
    std::ranges::replace(bytes, '\r', '\n');
  }
  remove_fence(bytes);
  return bytes;
}

std::string with_plain_spaces(std::string_view text) {
  return with_replacements(text, kNoBreakSpace.front(), [](std::string_view rest) {
    return rest.starts_with(kNoBreakSpace) ? Replacement{kNoBreakSpace.size(), " "}
                                           : Replacement{1, rest.substr(0, 1)};
  });
}

std::string plain_text(std::string_view text) {
  return with_replacements(with_plain_spaces(text), '\r', [](std::string_view rest) {
    const std::size_t length = std::min(rest.find_first_not_of('\r'), rest.size());
    return Replacement{length, rest.substr(length).starts_with('\n') ? "" : "\n"};
  });
}

std::string plain_terminal_text(std::string_view text) {
  return plain_text(with_replacements(
      text, kEscape, [](std::string_view rest) { return Replacement{escape_length(rest), ""}; }));
}

}  // namespace wiretwin
