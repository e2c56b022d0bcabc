// A worker's RDMA devices, one for each rail.
#pragma once

#include <deque>
#include <vector>

#include "hw/roce/verbs/device.h"

namespace wiretwin::hw::roce {

class Rails {
 public:
  explicit Rails(const std::vector<Port>& ports);

  const std::deque<VerbsDevice>& devices() const { return devices_; }
  const VerbsDevice& device(Count rail) const {
    return devices_.at(static_cast<std::size_t>(rail));
  }

  /// Throws std::runtime_error if a link is down.
  void check_running() const;

  void start_counting(const VerbsDevice& device) {
    baselines_.push_back({&device, device.totals()});
  }
  DeviceCounts counts() const;
  /// The lowest of the rails' figures.
  Facts facts() const;

 private:
  struct CountsAtStart {
    const VerbsDevice* device;
    DeviceCounts totals;
  };

  std::deque<VerbsDevice> devices_;
  std::vector<CountsAtStart> baselines_;
};

}  // namespace wiretwin::hw::roce
