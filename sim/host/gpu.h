// A GPU: its multiprocessors, its copy engine, and what its kernels take from a shared memory.
#pragma once

#include <deque>
#include <optional>

#include "model/machine/platform.h"
#include "sim/core/world.h"

namespace wiretwin::sim {

struct Kernel {
  Duration time{};
  double memory_load = 0;  ///< The share of the memory's bandwidth that it uses.
};

/// Runs the kernels, or the copies, of all streams one at a time, in the order that they came.
class GpuQueue : Pinned {
 public:
  GpuQueue(World& world, Stage stage) : world_(world), gauge_(world.add_gauge(stage)) {}

  const Gauge& gauge() const { return gauge_; }
  void submit(Kernel kernel, std::optional<Callback> on_done);
  double memory_load() const { return jobs_.empty() ? 0 : jobs_.front().kernel.memory_load; }

 private:
  struct QueuedKernel {
    Kernel kernel;
    std::optional<Callback> on_done;
  };

  void start();
  void finish();

  World& world_;
  Gauge& gauge_;
  std::deque<QueuedKernel> jobs_;  ///< The first is running.
};

class Gpu : Pinned {
 public:
  Gpu(World& world, const GpuSpec& spec)
      : world_(world), spec_(spec), multiprocessors_(world, Stage::gpu) {}

  const GpuSpec& spec() const { return spec_; }
  GpuQueue& multiprocessors() { return multiprocessors_; }
  GpuQueue& copier();

  /// How long a transfer of the NIC's takes beside the kernel that is running.
  Duration slowed(Duration transfer) const {
    return spec_.integrated
               ? scaled(transfer, 1 + spec_.dma_slowdown * multiprocessors_.memory_load())
               : transfer;
  }

 private:
  World& world_;
  const GpuSpec& spec_;
  std::optional<GpuQueue> copier_;
  GpuQueue multiprocessors_;
};

}  // namespace wiretwin::sim
