#include "hw/roce/ring.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <system_error>

namespace wiretwin::hw::roce {
namespace {

/// A NIC that writes part of a cache line must read it first.
constexpr Bytes kCacheLine{64};

}  // namespace

Ring::Ring(const Device& device, Count slots, Bytes message, unsigned remote_access)
    : slots_(slots),
      stride_(kCacheLine * pieces(message, kCacheLine)),
      memory_(map(stride_ * slots)) {
  // Data is looked at only after its completion, so PCIe may reorder it. Devices that cannot do
  // that ignore the flag.
  const unsigned access = remote_access | IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_RELAXED_ORDERING;
  const std::size_t size = memory_.get_deleter().size;
  const std::string doing = fmt::format("registering {} bytes with {}", size, device.name());
  region_ = created(ibv_reg_mr_iova2(&device.domain(), memory_.get(), size, address(), access),
                    doing.c_str());
  for (Count slot = 0; slot < 2 * slots; ++slot) {
    buffers_.emplace_back(memory_.get() + offset(slot), static_cast<std::size_t>(message.count()));
  }
}

Ring::Mapping Ring::map(Bytes size) {
  const auto length = static_cast<std::size_t>(size.count());
  void* const memory =
      mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    const int error = errno;
    throw std::system_error(error, std::generic_category(),
                            fmt::format("allocating {} bytes for a queue's messages", length));
  }
  // Huge pages spare the NIC's translation cache. Where there are none, small ones work.
  madvise(memory, length, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory), Unmap{length}};
}

void Ring::Unmap::operator()(std::byte* memory) const { munmap(memory, size); }

}  // namespace wiretwin::hw::roce
