#include "sim/devices/testbed.h"

namespace wiretwin::sim {
namespace {

constexpr std::array kEnds{End::near, End::far};

Count index_of(End end) { return static_cast<Count>(end); }

}  // namespace

Testbed::Testbed(World& world, const Setup& setup) : world_(world), setup_(setup), meter_(world) {
  const Platform& platform = setup.platform;
  const Count rails = platform.pcie.rails;
  for (Count host = 0; host < setup.cell.hosts; ++host) {
    cpus_.emplace_back(world, platform.cpu, platform.nic.interrupt_cores);
    const bool uses_gpu =
        setup.cell.has_workload() && setup.cell.workload_device == WorkloadDevice::gpu;
    const Gpu* const gpu = uses_gpu ? &gpus_.emplace_back(world, setup) : nullptr;
    for (Count i = 0; i < rails; ++i) {
      rails_.emplace_back(world, gpu);
    }
  }
  wires_.emplace_back(world, Point::wire);
  wires_.emplace_back(world, Point::wire);

  const auto rail_of = [&](End end, Count lane) -> Rail& {
    // In a loop, the far end starts half-way round, so that the ends differ where they can.
    const Count index = setup.cell.hosts == 1 ? (lane + index_of(end) * (rails / 2)) % rails
                                              : lane + index_of(end) * rails;
    return rails_[static_cast<std::size_t>(index)];
  };
  const auto wire_from = [&](End end) -> Stage& { return wires_[static_cast<std::size_t>(end)]; };
  for (const End end : senders()) {
    for (Count lane = 0; lane < setup.cell.rails; ++lane) {
      channels_.emplace_back(world, setup,
                             Route{rail_of(end, lane), wire_from(end), wire_from(opposite(end)),
                                   rail_of(opposite(end), lane)});
    }
  }
}

std::span<const End> Testbed::senders() const {
  return std::span(kEnds).first(static_cast<std::size_t>(setup_.cell.directions()));
}

Channel& Testbed::channel(End sender, Count flow) {
  const Count lanes = setup_.cell.rails;
  return channels_[static_cast<std::size_t>(index_of(sender) * lanes + flow % lanes)];
}

ComputeQueue* Testbed::add_compute_queue(End end, Callback on_call_ended) {
  if (!setup_.cell.has_workload()) {
    return nullptr;
  }
  Gpu* gpu = nullptr;
  if (!gpus_.empty()) {
    gpu = end == End::near ? &gpus_.front() : &gpus_.back();
  }
  return &compute_queues_.emplace_back(world_, setup_, meter_, cpu(end), gpu, on_call_ended);
}

Count Testbed::messages_in_flight() const {
  Count messages = 0;
  for (const Channel& each : channels_) {
    messages += each.messages_in_flight();
  }
  return messages;
}

}  // namespace wiretwin::sim
