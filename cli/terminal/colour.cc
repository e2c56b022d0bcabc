#include "cli/terminal/colour.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace wiretwin::cli {
namespace {

constexpr std::string_view kRed = "\x1b[31m";
constexpr std::string_view kGreen = "\x1b[32m";
constexpr std::string_view kYellow = "\x1b[33m";
constexpr std::string_view kPlain = "\x1b[0m";

struct Highlight {
  std::string_view cell;
  std::string_view colour;
};

constexpr auto kHighlights = std::to_array<Highlight>({{"ok", kGreen},
                                                       {"fast", kYellow},
                                                       {"warning", kYellow},
                                                       {"slow", kRed},
                                                       {"impossible", kRed},
                                                       {"failed", kRed},
                                                       {"timeout", kRed},
                                                       {"missing", kRed}});

std::string_view environment(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets one
  return value == nullptr ? "" : value;
}

/// A cell ends at two spaces or with its line.
std::size_t cell_length(std::string_view text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  return std::min(line.find("  "), line.size());
}

}  // namespace

bool wants_colour() {
  return isatty(STDOUT_FILENO) != 0 && environment("NO_COLOR").empty() &&
         environment("TERM") != "dumb";
}

std::string coloured(std::string_view table) {
  std::string text;
  while (!table.empty()) {
    const std::string_view cell = table.substr(0, cell_length(table));
    const auto* const highlight = std::ranges::find(kHighlights, cell, &Highlight::cell);
    if (highlight == kHighlights.end()) {
      text.append(cell);
    } else {
      text.append(highlight->colour).append(cell).append(kPlain);
    }
    const std::size_t next = std::min(table.find_first_not_of(" \n", cell.size()), table.size());
    text.append(table.substr(cell.size(), next - cell.size()));
    table.remove_prefix(next);
  }
  return text;
}

}  // namespace wiretwin::cli
