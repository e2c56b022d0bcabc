// A GPU: its multiprocessors, its copy engine, and what its kernels take from a shared memory.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "model/rows/row.h"
#include "model/scenario/setup.h"
#include "sim/core/world.h"

namespace wiretwin::sim {

/// Beyond the longest run, and far within the clock's range.
inline constexpr double kLongestCallSeconds = 1e5;

struct Kernel {
  Duration time{};
  double memory_load = 0;  ///< The share of the memory's bandwidth that it uses.
};

/// The cell must have a workload.
ComputePath compute_path(const Setup& setup);

/// Runs the kernels, or the copies, of all streams one at a time, in the order that they came.
class GpuQueue : Pinned {
 public:
  GpuQueue(World& world, Point point) : world_(world), gauge_(world.add_gauge(point)) {}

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

/// Every call of a cell has the same shape, so its times are worked out once.
class Gpu : Pinned {
 public:
  Gpu(World& world, const Setup& setup);

  /// A thread's time to launch one call, with its copy.
  Duration launch_cost() const;
  Duration call_time() const;

  /// Calls back at once if no copy is needed.
  void copy(Callback on_done);
  void compute(Callback on_done);

  /// How long a transfer of the NIC's takes beside the kernel that is running.
  Duration slowed(Duration transfer) const {
    return scaled(transfer, 1 + dma_slowdown_ * multiprocessors_.memory_load());
  }

 private:
  const GpuSpec& spec_;
  std::vector<Kernel> kernels_;
  Duration copy_time_;
  double dma_slowdown_;
  std::optional<GpuQueue> copier_;
  GpuQueue multiprocessors_;
};

}  // namespace wiretwin::sim
