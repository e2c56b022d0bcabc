// Which machine this is, and what cores it has.
#pragma once

#include <filesystem>
#include <set>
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
  std::set<int> isolated;       ///< By `isolcpus`.
};

Machine read_machine(const std::filesystem::path& sysfs = "/sys");

/// Linux starts every process without the isolated cores, which is no choice of the user's. So if
/// `affinity` is just the `cpuset` less those, all of the `cpuset` is allowed.
std::set<int> allowed_cores(const std::set<int>& affinity, const std::set<int>& cpuset,
                            const std::set<int>& isolated);

/// Those that this thread may run on now.
std::set<int> own_affinity();

/// Beside the best of all that are online. One that is not known counts as fast.
bool is_fast(const Machine& machine, int core);

/// The allowed ones: fast ones first, of those the isolated ones, and from the top, because the low
/// cores tend to serve interrupts.
std::vector<HostCore> best_cores(const Machine& machine);

}  // namespace wiretwin::hw
