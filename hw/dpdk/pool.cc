#include "hw/dpdk/pool.h"

#include <fmt/format.h>
#include <rte_errno.h>
#include <rte_mbuf.h>

#include <cstdint>
#include <stdexcept>

#include "hw/dpdk/plan.h"
#include "model/error.h"

namespace wiretwin::hw::dpdk {

Pool::Pool(const std::string& name, Count buffers, Bytes room, int numa_node)
    : pool_(nullptr, &rte_mempool_free) {
  const Count size = room.count() + RTE_PKTMBUF_HEADROOM;
  if (size > UINT16_MAX) {
    throw std::runtime_error(fmt::format("DPDK has no buffers of {} B; lower mtu", room.count()));
  }
  pool_.reset(rte_pktmbuf_pool_create(name.c_str(), static_cast<unsigned>(buffers), kPoolCache, 0,
                                      static_cast<std::uint16_t>(size), numa_node));
  if (!pool_) {
    throw HostError(fmt::format(
        "DPDK could not get {} buffers of {} B{}: {}. Lower batch or the depths, or add hugepages",
        buffers, size, numa_node < 0 ? "" : fmt::format(" on NUMA node {}", numa_node),
        rte_strerror(rte_errno)));
  }
}

}  // namespace wiretwin::hw::dpdk
