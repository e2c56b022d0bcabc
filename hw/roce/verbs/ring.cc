#include "hw/roce/verbs/ring.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <system_error>

#include "hw/host/posix.h"
#include "hw/worker/stamp.h"

namespace wiretwin::hw::roce {
namespace {

/// A NIC that writes part of a cache line must read it first.
constexpr Bytes kCacheLine{64};

/// Data is looked at only after its completion, so PCIe may reorder it. Devices that cannot do that
/// ignore the flag.
constexpr unsigned kAccess = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_RELAXED_ORDERING;

Memory map(Bytes size) {
  const std::size_t length = size_of(size);
  void* const memory =
      mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    const int error = errno;
    throw std::system_error(error, std::generic_category(),
                            fmt::format("allocating {} bytes for a queue's messages", length));
  }
  // Huge pages spare the NIC's translation cache. Where there are none, small ones work.
  madvise(memory, length, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory), [length](std::byte* start) { munmap(start, length); }};
}

}  // namespace

BufferRing::BufferRing(const VerbsDevice& device, Count slots, Bytes message,
                       unsigned remote_access)
    : slots_(slots), stride_(rounded_up(message, kCacheLine)) {
  use_host(device, map(size()), remote_access);
  slice(message);
}

BufferRing::BufferRing(const VerbsDevice& device, Count slots, Bytes message, Engine& engine)
    : slots_(slots), stride_(rounded_up(message, kCacheLine)) {
  is_on_gpu_ = engine.host_path() == ComputePath::copy && size_of(message) > kStampSize &&
               try_gpu(device, engine);
  if (!is_on_gpu_) {
    use_host(device, engine.host_memory(size()), 0);
  }
  slice(message);
}

bool BufferRing::try_gpu(const VerbsDevice& device, Engine& engine) {
  memory_ = engine.device_memory(size());
  if (const Descriptor dmabuf(engine.export_dmabuf(memory_, size())); dmabuf.get() >= 0) {
    region_.reset(
        ibv_reg_dmabuf_mr(&device.domain(), 0, size_of(size()), address(), dmabuf.get(), kAccess));
  }
  if (!region_) {
    region_.reset(try_register(device, 0));  // It takes GPU memory if nvidia-peermem is loaded.
  }
  return region_ != nullptr;
}

ibv_mr* BufferRing::try_register(const VerbsDevice& device, unsigned remote_access) const {
  return ibv_reg_mr_iova2(&device.domain(), memory_.get(), size_of(size()), address(),
                          kAccess | remote_access);
}

void BufferRing::use_host(const VerbsDevice& device, Memory memory, unsigned remote_access) {
  memory_ = std::move(memory);
  const std::string doing =
      fmt::format("registering {} bytes with {}", size().count(), device.name());
  region_ = created(try_register(device, remote_access), doing.c_str());
}

void BufferRing::slice(Bytes message) {
  for (Count slot = 0; slot < 2 * slots_; ++slot) {
    buffers_.emplace_back(memory_.get() + offset(slot), size_of(message));
  }
}

}  // namespace wiretwin::hw::roce
