#include "cli/terminal/progress_bar.h"

#include <fmt/format.h>
#include <unistd.h>

namespace wiretwin::cli {
namespace {

constexpr std::size_t kWidth = 30;
constexpr std::size_t kLineWidth = kWidth + 48;
constexpr std::chrono::milliseconds kRedraw(100);

}  // namespace

ProgressBar::ProgressBar() : is_shown_(isatty(STDERR_FILENO) != 0) {}

void ProgressBar::operator()(std::size_t done, std::size_t total, std::optional<double> share) {
  if (!is_shown_) {
    return;
  }
  const auto now = std::chrono::steady_clock::now();
  if (done == total) {
    fmt::print(stderr, "\r{:{}}\r", "", kLineWidth);
  } else if (now >= next_draw_) {
    next_draw_ = now + kRedraw;
    const double filled =
        (static_cast<double>(done) + share.value_or(0)) / static_cast<double>(total);
    const std::string line = fmt::format(
        "[{:.<{}}] {}/{} cells{}", std::string(static_cast<std::size_t>(kWidth * filled), '#'),
        kWidth, done, total, share ? fmt::format(", {:.1f}% of the next", 100 * *share) : "");
    fmt::print(stderr, "\r{:{}}", line, kLineWidth);
  }
}

}  // namespace wiretwin::cli
