// A transport's programs, running on a testbed.
#pragma once

#include <memory>

#include "sim/devices/testbed.h"

namespace wiretwin::sim {

class Traffic {
 public:
  virtual ~Traffic() = default;

  virtual void start() = 0;

  /// Packets or messages offered but neither delivered nor dropped, counted in the queues
  /// themselves and not by the meter.
  virtual Count in_flight() const = 0;

  /// See `RunLimits::possible_stall`.
  virtual Duration possible_stall() const { return {}; }
};

std::unique_ptr<Traffic> make_dpdk_traffic(Testbed& testbed);
std::unique_ptr<Traffic> make_roce_traffic(Testbed& testbed);
std::unique_ptr<Traffic> make_tcp_traffic(Testbed& testbed);
std::unique_ptr<Traffic> make_udp_traffic(Testbed& testbed);

}  // namespace wiretwin::sim
