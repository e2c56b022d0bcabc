#include "hw/roce/rails.h"

#include <fmt/format.h>

#include <algorithm>

namespace wiretwin::hw::roce {

Rails::Rails(const std::vector<Port>& ports) {
  allow_locked_memory();
  for (const Port& port : ports) {
    const VerbsDevice& device = devices_.emplace_back(port);
    if (std::ranges::count(devices_, device.identity(), &VerbsDevice::identity) > 1) {
      throw std::runtime_error(fmt::format(
          "two rails would share {}; give each its own rdma_device in the endpoints file",
          device.name()));
    }
  }
}

void Rails::check_running() const {
  for (const VerbsDevice& device : devices_) {
    device.check_running();
  }
}

DeviceCounts Rails::counts() const {
  DeviceCounts counts;
  for (const auto& [device, before] : baselines_) {
    add_rail(counts, counts_since(before, device->totals()));
  }
  return counts;
}

Facts Rails::facts() const {
  Facts facts{.versions = library_version()};
  for (const VerbsDevice& device : devices_) {
    const Facts rail = device.facts();
    keep_least(facts.mtu, rail.mtu);
    keep_least(facts.link, rail.link);
    keep_least(facts.pcie_gen, rail.pcie_gen);
    keep_least(facts.pcie_lanes, rail.pcie_lanes);
    facts.versions += " " + rail.versions;
  }
  return facts;
}

}  // namespace wiretwin::hw::roce
