// A worker's RDMA devices, one for each rail.
#pragma once

#include <deque>
#include <vector>

#include "hw/roce/device.h"

namespace wiretwin::hw::roce {

class Rails {
 public:
  explicit Rails(const std::vector<Port>& ports);

  const std::deque<Device>& devices() const { return devices_; }
  const Device& device(Count rail) const { return devices_.at(static_cast<std::size_t>(rail)); }

  /// Throws std::runtime_error if a link is down.
  void check_running() const;

  void start_counting(const Device& device) { baselines_.push_back({&device, device.totals()}); }
  DeviceCounts counts() const;
  /// The lowest of the rails' figures.
  Facts facts() const;

 private:
  struct Baseline {
    const Device* device;
    DeviceCounts totals;
  };

  std::deque<Device> devices_;
  std::vector<Baseline> baselines_;
};

}  // namespace wiretwin::hw::roce
