// A bar on standard error, if that is a terminal. It erases itself at the end.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>

namespace wiretwin::cli {

class ProgressBar {
 public:
  ProgressBar();
  /// `share` is of one more cell, which is slow.
  void operator()(std::size_t done, std::size_t total, std::optional<double> share = std::nullopt);

 private:
  bool is_shown_;
  std::chrono::steady_clock::time_point next_draw_;
};

}  // namespace wiretwin::cli
