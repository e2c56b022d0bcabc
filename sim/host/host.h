// One machine: its cores and its GPUs, from its own platform.
#pragma once

#include <memory>
#include <vector>

#include "sim/core/inputs.h"
#include "sim/host/cpu.h"
#include "sim/host/gpu.h"

namespace wiretwin::sim {

class Host : Pinned {
 public:
  Host(World& world, Inputs& inputs)
      : world_(world),
        inputs_(inputs),
        cpu_(world, inputs[&Platform::cpu], inputs[&Platform::nic].interrupt_cores) {}

  World& world() const { return world_; }
  /// Its platform, and the settings of its hardware.
  Inputs& inputs() const { return inputs_; }
  /// That traffic's settings, with its profile as it is on this host's platform.
  Inputs& inputs_of(Inputs& traffic) const { return *own_or(traffic, &traffic); }
  /// Those that decide `mtu` and `rails`, which a traffic file's flow may have of its own.
  Inputs& port_inputs(Inputs* traffic) const {
    return traffic != nullptr ? *own_or(*traffic, &inputs_) : inputs_;
  }
  /// Whether it is a sensor with no threads, bus or send queue.
  bool is_only_port() const { return inputs_.reading().platform.node.port_only; }
  Cpu& cpu() { return cpu_; }
  const Cpu& cpu() const { return cpu_; }

  /// A GPU is made when it is first used.
  Gpu& gpu(Count index) {
    const auto place = static_cast<std::size_t>(index);
    gpus_.resize(std::max(gpus_.size(), place + 1));
    if (!gpus_[place]) {
      gpus_[place] = std::make_unique<Gpu>(world_, inputs_[&Platform::gpu]);
    }
    return *gpus_[place];
  }

  /// How long a NIC's transfer that starts now takes, given its time with the memory to itself.
  Duration dma_time(Duration transfer) const {
    return gpus_.empty() || !gpus_.front() ? transfer : gpus_.front()->slowed(transfer);
  }

 private:
  Inputs* own_or(Inputs& traffic, Inputs* otherwise) const {
    Inputs* const own = traffic.on(inputs_.reading().cell.platform);
    return own != nullptr ? own : otherwise;
  }

  World& world_;
  Inputs& inputs_;
  Cpu cpu_;
  std::vector<std::unique_ptr<Gpu>> gpus_;
};

}  // namespace wiretwin::sim
