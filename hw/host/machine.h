// Which machine this is, and what cores it has.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace wiretwin::hw {

inline constexpr std::string_view kSpark = "dgx-spark";
inline constexpr std::string_view kUnknownPlatform = "generic";

struct HostCore {
  int id = 0;
  std::string cluster;  ///< Equal for cores that share their last cache.
  long speed = 0;       ///< Only for ranking.
};

struct Machine {
  std::string name;
  std::string kernel;
  std::string platform;         ///< By the firmware's name for it; `generic` if that is not known.
  std::vector<HostCore> cores;  ///< All that are online.
  std::vector<int> allowed;     ///< Those that this process may use.
};

Machine read_machine(const std::filesystem::path& sysfs = "/sys");

/// The allowed ones: fast ones first, and from the top, because the low cores tend to serve
/// interrupts.
std::vector<HostCore> best_cores(const Machine& machine);

}  // namespace wiretwin::hw
