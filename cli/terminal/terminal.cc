#include "cli/terminal/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "model/base/wrap.h"

namespace wiretwin::cli {
namespace {

constexpr std::size_t kUsualWidth = 80;
/// No table is of use in fewer.
constexpr std::size_t kNarrowest = 40;

std::string_view environment(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets one
  return value == nullptr ? "" : value;
}

}  // namespace

bool wants_colour() {
  return isatty(STDOUT_FILENO) != 0 && environment("NO_COLOR").empty() &&
         environment("TERM") != "dumb";
}

std::size_t width_of(std::FILE* stream) {
  const std::string_view columns = environment("COLUMNS");
  std::size_t width = 0;
  std::from_chars(std::to_address(columns.begin()), std::to_address(columns.end()), width);
  if (winsize size{}; width == 0 && ioctl(fileno(stream), TIOCGWINSZ, &size) == 0) {
    width = size.ws_col > 0 ? size.ws_col : kUsualWidth;
  }
  return width > 0 ? std::max(width, kNarrowest) : 0;
}

void tell(std::string_view text, std::FILE* stream) {
  fmt::print(stream, "{}", fit_lines(text, width_of(stream)));
}

void warn(std::string_view warning) { tell(fmt::format("wiretwin: warning: {}\n", warning)); }

}  // namespace wiretwin::cli
