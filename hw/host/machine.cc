#include "hw/host/machine.h"

#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>

#include "hw/host/posix.h"
#include "model/text.h"

namespace wiretwin::hw {
namespace {

namespace fs = std::filesystem;

bool is_spark(const fs::path& sysfs) {
  return std::ranges::any_of(std::array{"product_name", "product_family"}, [&](const char* file) {
    std::string name;
    std::getline(std::ifstream(sysfs / "class/dmi/id" / file), name);
    return canonical_name(name).find("dgx_spark") != std::string::npos;
  });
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
  Machine machine{system.nodename, system.release, is_spark(sysfs) ? "dgx-spark" : "generic",
                  online_cores(sysfs)};
  cpu_set_t allowed{};
  checked(sched_getaffinity(0, sizeof allowed, &allowed), "reading the allowed cores");
  for (int id = 0; id < CPU_SETSIZE; ++id) {
    if (CPU_ISSET(static_cast<std::size_t>(id), &allowed)) {
      machine.allowed.push_back(id);
    }
  }
  return machine;
}

}  // namespace wiretwin::hw
