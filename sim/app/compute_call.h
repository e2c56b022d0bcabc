// A workload's call on a GPU or on a thread. All calls of a cell have one shape, so their times are
// worked out once.
#pragma once

#include <optional>
#include <vector>

#include "model/rows/row.h"
#include "sim/core/meter.h"
#include "sim/host/host.h"

namespace wiretwin::sim {

/// Beyond the longest run, and far within the clock's range.
inline constexpr double kLongestCallSeconds = 1e5;

class ComputeCall : Pinned {
 public:
  /// It computes on `workload_batch` received messages, or else on `data` that is in place.
  ComputeCall(Inputs& inputs, Host& host, Count gpu, std::optional<Bytes> data = std::nullopt);

  /// It is that one kernel.
  ComputeCall(Host& host, Count gpu, Kernel kernel)
      : world_(host.world()),
        host_(host),
        path_(ComputePath::in_place),
        gpu_(&host.gpu(gpu)),
        kernels_{kernel} {}

  /// Gives a CPU workload its thread. Call it for each flow that it serves, once the transports
  /// have placed their own threads.
  void place_thread(Meter& meter, ThreadGroup& group);

  ComputePath path() const { return path_; }
  /// The calling thread's time to launch one, and to hear that it has ended.
  Duration launch_cost() const;
  Duration sync_latency() const;
  Duration time() const;

  /// Calls run in turn. Every one must be given the same `on_done`.
  void start(Callback on_done);

 private:
  Duration cost_on_thread() const;
  void run_kernels();
  void run_on_cpu();
  void on_cpu_done();

  World& world_;
  Host& host_;
  ComputePath path_ = ComputePath::cpu;
  std::optional<Callback> on_done_;

  Gpu* gpu_ = nullptr;
  std::vector<Kernel> kernels_;
  Duration copy_time_{};

  Thread* thread_ = nullptr;
  Duration cpu_cost_{};
  bool is_timed_ = false;
  Count cpu_calls_ = 0;  ///< Those that the thread has yet to finish.
};

}  // namespace wiretwin::sim
