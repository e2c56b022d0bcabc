// The hardware of one cell: two ends, on one machine or on two, and the cable between them.
#pragma once

#include <deque>

#include "model/scenario/setup.h"
#include "sim/core/meter.h"
#include "sim/core/world.h"
#include "sim/devices/channel.h"
#include "sim/devices/compute_queue.h"
#include "sim/devices/cpu.h"
#include "sim/devices/gpu.h"

namespace wiretwin::sim {

/// One-way traffic goes from the near end to the far end.
enum class End { near, far };

constexpr End opposite(End end) { return end == End::near ? End::far : End::near; }

class Testbed : Pinned {
 public:
  Testbed(World& world, const Setup& setup);

  World& world() const { return world_; }
  const Setup& setup() const { return setup_; }
  Meter& meter() { return meter_; }
  const std::deque<Cpu>& cpus() const { return cpus_; }

  /// The ends that send.
  std::span<const End> senders() const;
  Cpu& cpu(End end) { return end == End::near ? cpus_.front() : cpus_.back(); }
  /// Flows take the rails in turn.
  Channel& channel(End sender, Count flow);

  /// For one more thread that receives at that end. Null if the cell has no workload.
  ComputeQueue* add_compute_queue(End end, Callback on_call_ended);
  std::deque<ComputeQueue>& compute_queues() { return compute_queues_; }

  Count messages_in_flight() const;

 private:
  World& world_;
  const Setup& setup_;
  Meter meter_;
  std::deque<Cpu> cpus_;
  std::deque<Gpu> gpus_;
  std::deque<ComputeQueue> compute_queues_;
  std::deque<Rail> rails_;
  std::deque<Stage> wires_;
  std::deque<Channel> channels_;
};

}  // namespace wiretwin::sim
