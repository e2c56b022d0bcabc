// A receive ring. A packet takes a descriptor, which comes back to the NIC only after a thread has
// dealt with the packet and the NIC has fetched the descriptor anew.
#pragma once

#include <vector>

#include "sim/core/fifo.h"
#include "sim/host/cpu.h"
#include "sim/nic/net_device.h"

namespace wiretwin::sim {

class DescriptorRing {
 public:
  DescriptorRing(const NetDevice& device, Thread& poller, Count depth);

  /// The poller works on each packet for `cost`. The train keeps those that found a descriptor,
  /// which may be none, at the times when it is done with them.
  /// Returns the most descriptors that were in use meanwhile.
  Count receive(Train& train, Duration cost);

 private:
  /// Descriptors that come back evenly.
  struct Returning {
    Instant next;
    Duration step{};
    Count count = 0;
  };

  void reclaim(Instant time);
  void take(Train& train, Duration each);

  Thread& poller_;
  /// Packets are judged once in memory, but the NIC needed the descriptor before it wrote them.
  Duration return_time_;
  Count depth_;
  Count free_;
  Fifo<Returning> returning_;
  Train packet_{Fidelity::fast};
  std::vector<Instant> kept_;
};

}  // namespace wiretwin::sim
