#include "model/base/wrap.h"

#include <algorithm>

namespace wiretwin {
namespace {

/// How many of its first bytes take at most that many columns.
std::size_t bytes_within(std::string_view text, std::size_t width) {
  std::size_t at = 0;
  for (std::size_t columns = 0; at < text.size(); ++at) {
    if (text[at] == '\x1b') {
      at = std::min(text.find('m', at), text.size() - 1);
    } else if ((static_cast<unsigned char>(text[at]) & 0xC0U) != 0x80 && ++columns > width) {
      break;
    }
  }
  return at;
}

/// A command's quotes hold their spaces.
std::vector<std::string_view> unbreakable_parts(std::string_view text, Wording wording) {
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  bool is_quoted = false;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at == text.size() || (text[at] == ' ' && !is_quoted)) {
      parts.push_back(text.substr(start, at - start));
      start = at + 1;
    } else if (text[at] == '\'' && wording == Wording::command) {
      is_quoted = !is_quoted;
    }
  }
  return parts;
}

}  // namespace

std::vector<std::string> wrap_words(std::span<const std::string> words, std::size_t width) {
  std::vector<std::string> lines;
  for (const std::string& word : words) {
    if (!lines.empty() && lines.back().size() + 1 + word.size() <= width) {
      lines.back().append(" ").append(word);
    } else {
      lines.push_back(word);
    }
  }
  return lines;
}

std::vector<std::string> wrap_text(std::string_view text, std::size_t width) {
  const std::vector<std::string_view> parts = unbreakable_parts(text, Wording::prose);
  const std::vector<std::string> words(parts.begin(), parts.end() - (parts.back().empty() ? 1 : 0));
  return wrap_words(words, width);
}

std::size_t shown_width(std::string_view text) {
  std::size_t width = 0;
  for (; bytes_within(text, 0) < text.size(); ++width) {
    text.remove_prefix(bytes_within(text, 1));
  }
  return width;
}

Wording wording_of(std::string_view advice) {
  const bool is_sentence = advice.size() > 1 && advice[0] >= 'A' && advice[0] <= 'Z' &&
                           (advice[1] == ' ' || (advice[1] >= 'a' && advice[1] <= 'z'));
  const bool has_clauses = advice.find(", ") != std::string_view::npos;
  return is_sentence || has_clauses ? Wording::prose : Wording::command;
}

std::string hanging(std::string_view start, std::string_view text, std::size_t width,
                    Wording wording) {
  std::string lines(start);
  const std::size_t indent = shown_width(start);
  if (width == 0 || indent + shown_width(text) <= width) {
    return lines.append(text) + '\n';
  }
  // A comment would swallow the backslash, so it gets lines of its own.
  const std::size_t comment =
      wording == Wording::command ? text.find("  # ") : std::string_view::npos;
  const std::string_view line_end = wording == Wording::command ? " \\" : "";
  const std::size_t room = std::max(width, 2 * line_end.size()) - line_end.size();
  std::size_t used = indent;
  bool is_first = true;
  for (std::string_view word : unbreakable_parts(text.substr(0, comment), wording)) {
    if (used + (is_first ? 0 : 1) + shown_width(word) > room && (!is_first || indent > 0)) {
      used = std::min(indent, room - std::min(room, shown_width(word)));
      lines.erase(lines.find_last_not_of(' ') + 1);
      lines.append(is_first ? "" : line_end).append("\n").append(used, ' ');
    } else if (!is_first) {
      lines += ' ';
      ++used;
    }
    for (; shown_width(word) > room; word.remove_prefix(bytes_within(word, room))) {
      lines.append(word.substr(0, bytes_within(word, room)))
          .append(line_end.empty() ? "\n" : "\\\n");
    }
    lines += word;
    used += shown_width(word);
    is_first = false;
  }
  lines += '\n';
  if (comment != std::string_view::npos) {
    for (const std::string& line :
         wrap_text(text.substr(comment + 4), room - std::min(room, indent + 2))) {
      lines.append(indent, ' ').append("# ").append(line).append("\n");
    }
  }
  return lines;
}

std::string fit_lines(std::string_view text, std::size_t width) {
  if (width == 0) {
    return std::string(text);
  }
  std::string fitted;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    const std::size_t gap = line.substr(0, bytes_within(line, width * 2 / 3)).rfind("  ");
    const std::size_t last = gap == std::string_view::npos ? 0 : gap + 2;
    fitted += hanging(line.substr(0, last), line.substr(last), width);
    if (line.size() == text.size()) {
      fitted.pop_back();
    }
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return fitted;
}

}  // namespace wiretwin
