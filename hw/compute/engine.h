// Where a workload runs: the CPU, or a GPU through its plugin.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hw/compute/task.h"
#include "model/rows/row.h"

namespace wiretwin::hw {

/// Monotonic, and the same in all processes of one machine.
using Clock = std::chrono::steady_clock;

/// A GPU's page, in which NICs and DPDK register memory.
inline constexpr Bytes kPage = kibibytes(64);

/// Zeroed whole pages.
using Memory = std::shared_ptr<std::byte>;

/// One message of a buffer. It goes to slot `sequence % batch`, unless an earlier one has. Slots
/// that none goes to are zeros.
struct alignas(16) Arrival {
  const std::byte* payload = nullptr;  ///< Past any headers.
  std::uint64_t sequence = 0;
};

struct Interval {
  Clock::time_point begin;
  Clock::time_point end;
};

struct CallTiming {
  Interval compute;  ///< Reordering included.
  std::optional<Interval> copy;
};

/// One receiving thread's queue of compute calls. They end in the order that they were submitted.
class Processor {
 public:
  virtual ~Processor() = default;

  /// Starts a call, with fewer than `ComputeTask::buffers` in flight. There are from 1 to
  /// `ComputeTask::batch` arrivals, whose payloads must stay until the call is reaped. If the task
  /// does not reorder, they are all there, end to end and in order, at the start of a whole
  /// operand.
  virtual void submit(std::span<const Arrival> arrivals, bool keeps_result) = 0;

  /// The oldest call in flight, of which there must be one, if it ends within `patience`.
  virtual std::optional<CallTiming> reap(Clock::duration patience) = 0;

  /// Of the last call that kept its result, once that has been reaped.
  virtual std::vector<float> kept_result() = 0;
};

class Engine {
 public:
  virtual ~Engine() = default;

  virtual std::string version() const = 0;

  /// For payloads in `host_memory`.
  virtual ComputePath host_path() const = 0;
  virtual Memory host_memory(Bytes size) = 0;

  /// For the `gpudirect` path, which only an engine whose host path is `copy` has.
  virtual Memory device_memory(Bytes /*size*/) { return nullptr; }
  /// A dma-buf descriptor for device memory, for the caller to close; -1 if the driver gives none.
  virtual int export_dmabuf(const Memory& /*memory*/, Bytes /*size*/) { return -1; }

  virtual std::unique_ptr<Processor> open(const ComputeTask& task, ComputePath path) = 0;
};

/// The whole pages within a block that is `kPage` larger than they are.
inline Memory first_page_of(const Memory& block) {
  const std::size_t past = reinterpret_cast<std::uintptr_t>(block.get()) % size_of(kPage);
  return {block, block.get() + (past == 0 ? 0 : size_of(kPage) - past)};
}

}  // namespace wiretwin::hw

/// The GPU plugin's entry. The caller owns the engine. Throws HostError, which names what is
/// missing.
extern "C" wiretwin::hw::Engine* wiretwin_open_gpu();
