// An RDMA port's own counters, as `rdma statistic show link` has them. Unlike sysfs, netlink gives
// them in every network namespace.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "model/base/units.h"

namespace wiretwin::hw {

/// By name. Empty if there is no such port, or the driver has none. Ports count from 1.
std::map<std::string, Count> read_rdma_counters(const std::string& device, std::uint32_t port);

}  // namespace wiretwin::hw
