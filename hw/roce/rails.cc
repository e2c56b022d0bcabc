#include "hw/roce/rails.h"

#include <fmt/format.h>

#include <algorithm>

namespace wiretwin::hw::roce {
namespace {

void add_rise(std::optional<Count>& sum, std::optional<Count> before, std::optional<Count> after) {
  if (before && after) {
    sum = sum.value_or(0) + *after - *before;
  }
}

}  // namespace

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
    const DeviceCounts after = device->totals();
    add_rise(counts.rnr_retries, before.rnr_retries, after.rnr_retries);
    add_rise(counts.retries, before.retries, after.retries);
    add_rise(counts.phy_packets, before.phy_packets, after.phy_packets);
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
