// The sockets behind an af_packet device, for what its driver does not do with them.
#pragma once

#include <string>
#include <vector>

#include "model/base/units.h"

namespace wiretwin::hw::dpdk {

class PacketSockets {
 public:
  /// Finds this process's packet sockets on the interface. They remain the driver's.
  explicit PacketSockets(const std::string& interface);

  /// Frames that found a receive ring full, so far. Newer drivers put these in `imissed`; reading
  /// clears the kernel's count, so each is counted once, there or here.
  Count drops();

  /// Sends what the kernel put off, which the driver retries only with its next burst. Returns
  /// whether all has left.
  bool flush() const;

 private:
  std::vector<int> sockets_;
  Count drops_ = 0;
};

}  // namespace wiretwin::hw::dpdk
