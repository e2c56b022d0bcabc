// The packet buffers of one queue, so that no two threads contend for them.
#pragma once

#include <rte_mempool.h>

#include <memory>
#include <string>

#include "model/units.h"

namespace wiretwin::hw::dpdk {

class Pool {
 public:
  /// `name` must be unique in the process. Throws HostError if the NUMA node lacks the memory.
  Pool(const std::string& name, Count buffers, Bytes room, int numa_node);

  rte_mempool* get() const { return pool_.get(); }

 private:
  std::unique_ptr<rte_mempool, decltype(&rte_mempool_free)> pool_;
};

}  // namespace wiretwin::hw::dpdk
