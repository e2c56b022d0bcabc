#include "cli/terminal/progress_bar.h"

#include <fmt/format.h>
#include <unistd.h>

namespace wiretwin::cli {
namespace {

constexpr std::size_t kWidth = 30;
constexpr std::size_t kLineWidth = kWidth + 24;
constexpr std::chrono::milliseconds kRedraw(100);

}  // namespace

ProgressBar::ProgressBar() : is_shown_(isatty(STDERR_FILENO) != 0) {}

void ProgressBar::operator()(std::size_t done, std::size_t total) {
  if (!is_shown_) {
    return;
  }
  const auto now = std::chrono::steady_clock::now();
  if (done == total) {
    fmt::print(stderr, "\r{:{}}\r", "", kLineWidth);
  } else if (now >= next_draw_) {
    next_draw_ = now + kRedraw;
    fmt::print(stderr, "\r[{:.<{}}] {}/{} cells", std::string(kWidth * done / total, '#'), kWidth,
               done, total);
  }
}

}  // namespace wiretwin::cli
