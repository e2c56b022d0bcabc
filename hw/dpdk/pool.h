// The packet buffers of one queue, so that no two threads contend for them.
#pragma once

#include <rte_dev.h>
#include <rte_mempool.h>

#include <functional>
#include <memory>
#include <string>

#include "hw/compute/engine.h"
#include "model/base/units.h"

namespace wiretwin::hw::dpdk {

/// That much of what `allocate` gives, from the start of one of `PoolLayout`'s pages.
Memory whole_pages(Bytes size, const std::function<Memory(Bytes)>& allocate);

/// Lets a PCI device write to memory that is not DPDK's, for as long as the process lasts. Returns
/// whether its driver could.
bool map_for_device(const Memory& memory, Bytes size, rte_device* device);

class Pool {
 public:
  /// `name` must be unique in the process. Throws HostError if the NUMA node lacks the memory.
  Pool(const std::string& name, Count buffers, Bytes room, int numa_node);
  /// The same, with the frames in `memory`, which is `whole_pages` of `memory_for` them.
  Pool(const std::string& name, Count buffers, Bytes room, int numa_node, Memory memory);

  static Bytes memory_for(Count buffers, Bytes room);

  rte_mempool* get() const { return pool_.get(); }

 private:
  Memory memory_;
  std::unique_ptr<rte_mempool, decltype(&rte_mempool_free)> pool_;
};

}  // namespace wiretwin::hw::dpdk
