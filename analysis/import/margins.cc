#include "analysis/import/margins.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

namespace wiretwin::importing {
namespace {

constexpr std::size_t kLongestLabel = 200;
constexpr std::size_t kMostLabels = 64;
constexpr std::size_t kNarrowestTerminal = 40;

bool is_figure(char letter) { return letter >= '0' && letter <= '9'; }
bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

template <class Take>
void for_each_raw_line(std::string_view text, Take take) {
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    take(text.substr(0, end), text.substr(end, 1));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

std::string_view without_indent(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
}

/// With `0` for each run of digits, and one space for each run of blanks.
std::string shape_of_label(std::string_view label) {
  std::string shape;
  for (char letter : label) {
    letter = is_blank(letter) ? ' ' : letter;
    letter = is_figure(letter) ? '0' : letter;
    if (shape.empty() || letter != shape.back() || (letter != '0' && letter != ' ')) {
      shape += letter;
    }
  }
  return shape;
}

/// How much of the start of `text` has that shape; 0 if none has.
std::size_t label_length(std::string_view text, std::string_view shape) {
  std::size_t at = 0;
  for (const char wanted : shape) {
    const std::size_t start = at;
    if (wanted == '0' || wanted == ' ') {
      while (at < text.size() && (wanted == '0' ? is_figure : is_blank)(text[at])) {
        ++at;
      }
    } else if (at < text.size() && text[at] == wanted) {
      ++at;
    }
    if (at == start && (wanted != ' ' || at < text.size())) {
      return 0;
    }
  }
  return at;
}

std::vector<std::string> label_shapes(std::string_view text,
                                      std::span<const std::string_view> line_starts) {
  // Those of srun and of Open MPI, which an excerpt of rows has too.
  std::vector<std::string> shapes{"0: ", "[0,0]<stdout>:"};
  bool has_bare_line = false;
  for_each_raw_line(text, [&](std::string_view line, std::string_view /*end*/) {
    line = without_indent(line).substr(0, 2 * kLongestLabel);
    std::size_t first = std::string_view::npos;
    for (const std::string_view start : line_starts) {
      first = std::min(first, line.find(start));
    }
    has_bare_line |= first == 0;
    if (first <= kLongestLabel && shapes.size() < kMostLabels) {
      std::string shape = shape_of_label(line.substr(0, first));
      if (shape.find_first_not_of("#>*`-| ") != std::string::npos &&
          std::ranges::count(shapes, shape) == 0) {
        shapes.push_back(std::move(shape));
      }
    }
  });
  // A line's number looks like a row's size.
  if (has_bare_line) {
    std::erase(shapes, "0 ");
  }
  std::ranges::sort(shapes, std::greater(), &std::string::size);
  return shapes;
}

/// MPI launchers tag each piece that a program flushes, and nccl-tests flushes within a row.
void append_untagged(std::string& text, std::string_view row, std::string_view shape) {
  while (!row.empty()) {
    const std::size_t tag = label_length(row, shape);
    text += tag > 0 ? ' ' : row.front();
    row.remove_prefix(std::max<std::size_t>(tag, 1));
  }
}

}  // namespace

std::string without_labels(std::string_view text, std::span<const std::string_view> line_starts) {
  const std::vector<std::string> shapes = label_shapes(text, line_starts);
  std::string plain;
  plain.reserve(text.size());
  for_each_raw_line(text, [&](std::string_view line, std::string_view end) {
    const std::string_view words = without_indent(line);
    const auto label = std::ranges::find_if(
        shapes, [&](const std::string& shape) { return label_length(words, shape) > 0; });
    if (label != shapes.end()) {
      line = without_indent(words.substr(label_length(words, *label)));
    }
    if (label != shapes.end() && label->starts_with('[') && !line.empty() && is_figure(line[0])) {
      append_untagged(plain, line, *label);
    } else {
      plain += line;
    }
    plain += end;
  });
  return plain;
}

std::optional<std::string> unwrapped(std::string_view text) {
  std::size_t width = 0;
  for_each_raw_line(text, [&](std::string_view line, std::string_view /*end*/) {
    width = std::max(width, line.size());
  });
  std::string joined;
  std::size_t held_ends = 0;
  std::size_t joins = 0;
  for_each_raw_line(text, [&](std::string_view line, std::string_view end) {
    joined += line;
    held_ends += end.size();
    if (line.size() == width) {
      ++joins;
    } else {
      joined.append(std::exchange(held_ends, 0), '\n');
    }
  });
  joined.append(held_ends, '\n');
  return width >= kNarrowestTerminal && joins > 1 ? std::optional(joined) : std::nullopt;
}

}  // namespace wiretwin::importing
