// A receiving thread's buffers and its stream of compute calls. The thread fills one buffer at a
// time and launches a call on it, which holds the buffer until it ends.
//
//   const Count taking = std::min(waiting, queue.room());
//   ... work for queue.cost_of(taking) ...
//   queue.take(taking);
#pragma once

#include "model/scenario/setup.h"
#include "sim/core/meter.h"
#include "sim/devices/cpu.h"
#include "sim/devices/gpu.h"

namespace wiretwin::sim {

/// One call of the cell's workload, on the reference core.
Duration cpu_call_time(const Setup& setup);

class ComputeQueue : Pinned {
 public:
  /// Without a `gpu` it computes on `cpu`. `on_call_ended` says that one more buffer is free.
  ComputeQueue(World& world, const Setup& setup, Meter& meter, Cpu& cpu, Gpu* gpu,
               Callback on_call_ended);

  /// Gives a CPU workload its thread. Call it once the transport has placed its own.
  void place_thread();

  /// The messages that would fill the present buffer; 0 while the thread must wait for one. Its
  /// wait lasts until it asks again and gets some.
  Count room();
  /// The thread's work to take that many now: staging them, and any launch.
  Duration cost_of(Count messages);
  /// At most `room()`.
  void take(Count messages);

  Duration call_time() const;
  /// The longest time in which no call has ended.
  Duration longest_gap() const { return std::max(longest_gap_, world_.now() - last_end_); }

 private:
  Duration cpu_call_cost() const;
  void start_on_cpu();
  void on_cpu_done();
  void on_copied();
  void on_computed();
  void on_synchronised();

  World& world_;
  const Setup& setup_;
  Meter& meter_;
  Cpu& cpu_;
  Gpu* gpu_;
  Thread* thread_ = nullptr;
  Callback on_call_ended_;
  Gauge& wait_gauge_;
  bool drains_;
  Count gathered_ = 0;
  Count calls_ = 0;      ///< Launched, and not yet known to have ended.
  Count cpu_calls_ = 0;  ///< Those that the CPU thread has yet to finish.
  bool is_open_ = true;
  Instant last_end_;
  Duration longest_gap_{};
};

}  // namespace wiretwin::sim
