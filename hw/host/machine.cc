#include "hw/host/machine.h"

#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <iterator>
#include <tuple>

#include "hw/host/posix.h"
#include "hw/host/sysfs.h"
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

void set_affinity(const std::set<int>& cores) {
  cpu_set_t mask{};
  for (const int id : cores) {
    CPU_SET(static_cast<std::size_t>(id), &mask);
  }
  checked(sched_setaffinity(0, sizeof mask, &mask), "choosing the cores");
}

/// The kernel cuts any affinity down to the control group's cpuset.
std::set<int> cpuset_among(std::set<int> cores, const std::set<int>& affinity) {
  cores.insert(affinity.begin(), affinity.end());
  set_affinity(cores);
  std::set<int> granted = own_affinity();
  set_affinity(affinity);
  return granted;
}

}  // namespace

std::set<int> own_affinity() {
  cpu_set_t mask{};
  checked(sched_getaffinity(0, sizeof mask, &mask), "reading the allowed cores");
  std::set<int> cores;
  for (int id = 0; id < CPU_SETSIZE; ++id) {
    if (CPU_ISSET(static_cast<std::size_t>(id), &mask)) {
      cores.insert(id);
    }
  }
  return cores;
}

std::set<int> allowed_cores(const std::set<int>& affinity, const std::set<int>& cpuset,
                            const std::set<int>& isolated) {
  std::set<int> inherited;
  std::ranges::set_difference(cpuset, isolated, std::inserter(inherited, inherited.end()));
  return affinity == inherited ? cpuset : affinity;
}

Machine read_machine(const fs::path& sysfs) {
  utsname system{};
  uname(&system);
  Machine machine{system.nodename, system.release, platform_of(sysfs), online_cores(sysfs)};
  machine.isolated = parse_core_list(read_line(sysfs / "devices/system/cpu/isolated"));
  std::set<int> allowed = own_affinity();
  if (!machine.isolated.empty()) {
    std::set<int> online;
    std::ranges::transform(machine.cores, std::inserter(online, online.end()), &HostCore::id);
    allowed = allowed_cores(allowed, cpuset_among(online, allowed), machine.isolated);
  }
  machine.allowed.assign(allowed.begin(), allowed.end());
  return machine;
}

bool is_fast(const Machine& machine, int core) {
  const auto found = std::ranges::find(machine.cores, core, &HostCore::id);
  return found == machine.cores.end() ||
         static_cast<double>(found->speed) >=
             kSameSpeed * static_cast<double>(
                              std::ranges::max_element(machine.cores, {}, &HostCore::speed)->speed);
}

std::vector<HostCore> best_cores(const Machine& machine) {
  std::vector<HostCore> cores;
  for (const int id : machine.allowed) {
    const auto found = std::ranges::find(machine.cores, id, &HostCore::id);
    cores.push_back(found == machine.cores.end() ? HostCore{id} : *found);
  }
  std::set<int> fast;
  std::ranges::copy_if(machine.allowed, std::inserter(fast, fast.end()),
                       [&](int id) { return is_fast(machine, id); });
  std::ranges::sort(cores, std::greater(), [&](const HostCore& core) {
    return std::tuple(fast.contains(core.id), machine.isolated.contains(core.id), core.id);
  });
  return cores;
}

}  // namespace wiretwin::hw
