// The machine's physical cores, as hwloc finds them.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace wiretwin::hw {

struct PhysicalCore {
  /// Cores of one design differ a little in their top speed.
  bool is_fast() const { return strength >= 0.9; }

  int id = 0;       ///< The kernel's number for its first hardware thread.
  int cluster = 0;  ///< From 0; equal for cores that share their last cache.
  std::optional<double> ghz;
  double strength = 1;  ///< As a share of the best core's, by the kernel's rating or the clock.
};

/// Those that this process's control group allows. `root` holds `sys` and `proc`. Throws HostError.
std::vector<PhysicalCore> read_cores(const std::filesystem::path& root);

}  // namespace wiretwin::hw
