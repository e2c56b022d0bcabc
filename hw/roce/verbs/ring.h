// Registered memory for a queue's messages, which take its slots in turn.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "hw/roce/verbs/device.h"
#include "hw/worker/link.h"

namespace wiretwin::hw::roce {

class BufferRing {
 public:
  /// `remote_access` is what the other end may do to it, in `ibv_access_flags`.
  BufferRing(const VerbsDevice& device, Count slots, Bytes message, unsigned remote_access = 0);
  /// In a discrete GPU's own memory if the NIC can reach that, and else in the engine's host
  /// memory.
  BufferRing(const VerbsDevice& device, Count slots, Bytes message, Engine& engine);

  /// If so, the CPU must not touch the buffers.
  bool is_on_gpu() const { return is_on_gpu_; }
  Count slots() const { return slots_; }
  /// Messages are numbered from 0 and never wrap. `count` is at most `slots()`.
  std::span<const Buffer> buffers(Count first, Count count) const {
    return std::span(buffers_).subspan(static_cast<std::size_t>(first % slots_),
                                       static_cast<std::size_t>(count));
  }
  Buffer buffer(Count message) const { return buffers(message, 1).front(); }

  /// The same in any ring of this shape, such as the other end's.
  std::uint64_t offset(Count message) const {
    return static_cast<std::uint64_t>((stride_ * (message % slots_)).count());
  }
  ibv_sge segment(Count message) const {
    return {address() + offset(message), static_cast<std::uint32_t>(buffers_.front().size()),
            region_->lkey};
  }

  std::uint64_t address() const { return reinterpret_cast<std::uintptr_t>(memory_.get()); }
  std::uint32_t remote_key() const { return region_->rkey; }

 private:
  Bytes size() const { return stride_ * slots_; }
  bool try_gpu(const VerbsDevice& device, Engine& engine);
  /// Null, with `errno` set, if it fails.
  ibv_mr* try_register(const VerbsDevice& device, unsigned remote_access) const;
  void use_host(const VerbsDevice& device, Memory memory, unsigned remote_access);
  void slice(Bytes message);

  Count slots_;
  Bytes stride_;
  bool is_on_gpu_ = false;
  Memory memory_;
  Owned<ibv_mr> region_;
  std::vector<Buffer> buffers_;  ///< Twice round, so that any run of them is contiguous.
};

}  // namespace wiretwin::hw::roce
