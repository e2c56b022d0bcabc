#include "hw/host/machine.h"

#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>

#include "hw/host/posix.h"
#include "model/base/text.h"

namespace wiretwin::hw {
namespace {

namespace fs = std::filesystem;

/// Cores of one design differ a little in their top speed.
constexpr double kSameSpeed = 0.9;

/// By the names that its firmware gives. Other makers sell the Spark's board under their own.
std::string platform_of(const fs::path& sysfs) {
  for (const char* file : {"class/dmi/id/product_name", "class/dmi/id/product_family",
                           "firmware/devicetree/base/model"}) {
    std::string line;
    std::getline(std::ifstream(sysfs / file), line);
    const std::string name = canonical_name(line);
    const auto has = [&](std::string_view word) { return name.find(word) != std::string::npos; };
    if (has("dgx_spark") || has("gb10")) {
      return std::string(kSpark);
    }
    if (has("igx") && (has("orin") || has("thor"))) {
      return has("orin") ? "igx-orin" : "igx-thor";
    }
  }
  return std::string(kUnknownPlatform);
}

std::vector<HostCore> online_cores(const fs::path& sysfs) {
  std::vector<HostCore> cores;
  for (int id = 0;; ++id) {
    const fs::path core = sysfs / "devices/system/cpu" / ("cpu" + std::to_string(id));
    if (!fs::exists(core)) {
      return cores;
    }
    if (read_value<int>(core / "online") != 0) {
      cores.push_back({id,
                       read_value<std::string>(core / "cache/index3/shared_cpu_list").value_or(""),
                       read_value<long>(core / "cpufreq/cpuinfo_max_freq")
                           .value_or(read_value<long>(core / "cpu_capacity").value_or(0))});
    }
  }
}

}  // namespace

Machine read_machine(const fs::path& sysfs) {
  utsname system{};
  uname(&system);
  Machine machine{system.nodename, system.release, platform_of(sysfs), online_cores(sysfs)};
  cpu_set_t allowed{};
  checked(sched_getaffinity(0, sizeof allowed, &allowed), "reading the allowed cores");
  for (int id = 0; id < CPU_SETSIZE; ++id) {
    if (CPU_ISSET(static_cast<std::size_t>(id), &allowed)) {
      machine.allowed.push_back(id);
    }
  }
  return machine;
}

std::vector<HostCore> best_cores(const Machine& machine) {
  std::vector<HostCore> cores;
  for (const int id : machine.allowed) {
    const auto found = std::ranges::find(machine.cores, id, &HostCore::id);
    cores.push_back(found == machine.cores.end() ? HostCore{id} : *found);
  }
  const double fast =
      kSameSpeed * static_cast<double>(std::ranges::max(cores, {}, &HostCore::speed).speed);
  std::ranges::sort(cores, std::greater(), [&](const HostCore& core) {
    return std::pair(static_cast<double>(core.speed) >= fast, core.id);
  });
  return cores;
}

}  // namespace wiretwin::hw
