#include "hw/host/cores.h"

#include <hwloc.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <span>

#include "hw/host/sysfs.h"
#include "model/base/error.h"

namespace wiretwin::hw {
namespace {

namespace fs = std::filesystem;

using HwlocTopology = std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)>;

HwlocTopology load_topology(const fs::path& root) {
  hwloc_topology_t handle = nullptr;
  if (hwloc_topology_init(&handle) != 0) {
    throw HostError("hwloc did not start");
  }
  HwlocTopology topology(handle, hwloc_topology_destroy);
  // NOLINTBEGIN(concurrency-mt-unsafe): hwloc takes a root in no other way, and no thread runs yet
  constexpr const char* kRootVariable = "HWLOC_FSROOT";
  if (root != "/") {
    setenv(kRootVariable, root.c_str(), 1);
    // It would add the caches of the CPU that runs this to the other machine's cores.
    hwloc_topology_set_components(handle, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
  }
  const int result = hwloc_topology_load(handle);
  unsetenv(kRootVariable);
  // NOLINTEND(concurrency-mt-unsafe)
  if (result != 0) {
    throw HostError("hwloc could not read the cores under " + root.string());
  }
  return topology;
}

/// Its last cache, or its package where the firmware lists no cache that cores share.
hwloc_obj_t cluster_of(hwloc_obj_t core) {
  hwloc_obj_t cluster = nullptr;
  hwloc_obj_t above = core->parent;
  for (; above->parent != nullptr && above->type != HWLOC_OBJ_PACKAGE; above = above->parent) {
    if (hwloc_obj_type_is_cache(above->type) != 0 &&
        hwloc_bitmap_isequal(above->cpuset, core->cpuset) == 0) {
      cluster = above;
    }
  }
  return cluster != nullptr ? cluster : above;
}

/// 0 if the core's kind has no figure of that name.
double figure_of(hwloc_topology_t topology, hwloc_obj_t core, std::string_view name) {
  const int kind = hwloc_cpukinds_get_by_cpuset(topology, core->cpuset, 0);
  unsigned count = 0;
  hwloc_info_s* infos = nullptr;
  if (kind >= 0) {
    hwloc_cpukinds_get_info(topology, static_cast<unsigned>(kind), nullptr, nullptr, &count, &infos,
                            0);
  }
  for (const hwloc_info_s& info : std::span(infos, count)) {
    if (info.name == name) {
      return std::strtod(info.value, nullptr);
    }
  }
  return 0;
}

/// A virtual machine has no cpufreq, but on x86 it still states a clock.
double stated_mhz(const fs::path& root) {
  for (const std::string& line : read_lines(root / "proc/cpuinfo")) {
    if (line.starts_with("cpu MHz")) {
      return std::strtod(words_of(line).back().c_str(), nullptr);
    }
  }
  return 0;
}

void weaken(std::vector<PhysicalCore>& cores, const std::vector<double>& figures) {
  const double best = std::ranges::max(figures);
  for (std::size_t i = 0; i < cores.size(); ++i) {
    if (figures[i] > 0) {
      cores[i].strength = std::min(cores[i].strength, figures[i] / best);
    }
  }
}

}  // namespace

std::vector<PhysicalCore> read_cores(const fs::path& root) {
  const HwlocTopology owner = load_topology(root);
  hwloc_topology_t topology = owner.get();
  const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
  const double usual_mhz = stated_mhz(root);
  std::vector<PhysicalCore> cores;
  std::vector<double> clocks;
  std::vector<double> ratings;
  std::map<hwloc_obj_t, int> clusters;
  for (hwloc_obj_t core = hwloc_get_obj_by_depth(topology, depth, 0); core != nullptr;
       core = core->next_cousin) {
    clocks.push_back(figure_of(topology, core, "FrequencyMaxMHz"));
    ratings.push_back(figure_of(topology, core, "LinuxCapacity"));
    const double mhz = clocks.back() > 0 ? clocks.back() : usual_mhz;
    cores.push_back(
        {.id = hwloc_bitmap_first(core->cpuset),
         .cluster =
             clusters.emplace(cluster_of(core), static_cast<int>(clusters.size())).first->second,
         .ghz = mhz > 0 ? std::optional(mhz / 1e3) : std::nullopt});
  }
  weaken(cores, clocks);
  weaken(cores, ratings);
  return cores;
}

}  // namespace wiretwin::hw
