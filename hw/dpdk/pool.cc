#include "hw/dpdk/pool.h"

#include <fmt/format.h>
#include <rte_errno.h>
#include <rte_mbuf.h>
#include <rte_memory.h>

#include <cstdint>
#include <stdexcept>
#include <vector>

#include "hw/dpdk/plan.h"
#include "hw/dpdk/pool_layout.h"
#include "model/base/error.h"

namespace wiretwin::hw::dpdk {
namespace {

std::uint16_t with_headroom(Bytes room) {
  const Count size = room.count() + RTE_PKTMBUF_HEADROOM;
  if (size > UINT16_MAX) {
    throw std::runtime_error(fmt::format("DPDK has no buffers of {} B; lower mtu", room.count()));
  }
  return static_cast<std::uint16_t>(size);
}

/// Devices that get such memory address it as the process does.
rte_iova_t io_address(const Memory& memory) {
  return reinterpret_cast<std::uintptr_t>(memory.get());
}

rte_mempool* create(const std::string& name, Count buffers, Bytes room, int numa_node,
                    const Memory& memory) {
  const std::uint16_t size = with_headroom(room);
  const auto count = static_cast<unsigned>(buffers);
  const PoolLayout layout{buffers, Bytes{size}};
  std::vector<rte_pktmbuf_extmem> areas;
  for (Count page = 0; memory && page < layout.pages(); ++page) {
    const std::size_t offset = size_of(PoolLayout::area_offset(page));
    areas.push_back(
        {memory.get() + offset, io_address(memory) + offset, size_of(layout.area_size()), size});
  }
  rte_mempool* const pool =
      memory ? rte_pktmbuf_pool_create_extbuf(name.c_str(), count, kPoolCache, 0, size, numa_node,
                                              areas.data(), static_cast<unsigned>(areas.size()))
             : rte_pktmbuf_pool_create(name.c_str(), count, kPoolCache, 0, size, numa_node);
  if (pool == nullptr) {
    throw HostError(fmt::format(
        "DPDK could not get {} buffers of {} B{}: {}. Lower batch or the depths, or add hugepages",
        buffers, size, numa_node < 0 ? "" : fmt::format(" on NUMA node {}", numa_node),
        rte_strerror(rte_errno)));
  }
  return pool;
}

}  // namespace

Memory whole_pages(Bytes size, const std::function<Memory(Bytes)>& allocate) {
  Memory block = allocate(size + PoolLayout::kPageSize);
  const std::size_t page = size_of(PoolLayout::kPageSize);
  std::byte* const start = block.get() + (page - io_address(block) % page) % page;
  return {std::move(block), start};
}

bool map_for_device(const Memory& memory, Bytes size, rte_device* device) {
  if (rte_extmem_register(memory.get(), size_of(size), nullptr, 0,
                          size_of(PoolLayout::kPageSize)) != 0) {
    return false;
  }
  if (rte_dev_dma_map(device, memory.get(), io_address(memory), size_of(size)) != 0) {
    rte_extmem_unregister(memory.get(), size_of(size));
    return false;
  }
  return true;
}

Pool::Pool(const std::string& name, Count buffers, Bytes room, int numa_node)
    : Pool(name, buffers, room, numa_node, nullptr) {}

Pool::Pool(const std::string& name, Count buffers, Bytes room, int numa_node, Memory memory)
    : memory_(std::move(memory)),
      pool_(create(name, buffers, room, numa_node, memory_), &rte_mempool_free) {}

Bytes Pool::memory_for(Count buffers, Bytes room) {
  return PoolLayout{buffers, Bytes{with_headroom(room)}}.size();
}

}  // namespace wiretwin::hw::dpdk
