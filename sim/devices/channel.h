// The hardware path in one direction: a PCIe rail, a NIC, the wire, a NIC, a PCIe rail.
#pragma once

#include <deque>
#include <vector>

#include "model/network/pcie.h"
#include "model/scenario/setup.h"
#include "sim/core/world.h"
#include "sim/devices/flow.h"
#include "sim/devices/gpu.h"

namespace wiretwin::sim {

/// A PCIe link, and the NIC's send engine behind it.
struct Rail {
  Rail(World& world, const Gpu* host_gpu)
      : to_nic(world, Point::pcie_tx),
        engine(world, Point::nic),
        to_memory(world, Point::pcie_rx),
        gpu(host_gpu) {}

  /// How long a transfer that starts now takes, given its time with the memory to itself.
  Duration time_for(Duration transfer) const {
    return gpu != nullptr ? gpu->slowed(transfer) : transfer;
  }

  Stage to_nic;
  Stage engine;
  Stage to_memory;
  const Gpu* gpu;  ///< Null unless the cell computes on one.
};

struct Route {
  Rail& source;
  Stage& wire;
  Stage& return_wire;
  Rail& destination;
};

/// Fetches bursts from its flows in turn while the send buffer has room, and carries them over.
/// Channels may share rails and wires.
class Channel : Pinned {
 public:
  Channel(World& world, const Setup& setup, Route route);

  /// The doorbell: `flow` has something to send.
  void ring(Flow& flow) {
    if (!flow.is_queued_) {
      flow.is_queued_ = true;
      waiting_.push_back(&flow);
      fetch();
    }
  }

  /// Puts a small packet, such as an acknowledgement, on the return wire. Returns when it arrives.
  Instant send_back(Bytes on_wire);

  /// The `messages` of all bursts on their way.
  Count messages_in_flight() const;

 private:
  struct Costs {
    Duration read;
    Duration source_control;
    Duration engine;
    Duration wire;
    Duration write;
    Duration destination_control;
  };

  /// A burst on its way, and its own events.
  struct Transit : Burst, Pinned {
    Transit(Channel& owner, Fidelity fidelity) : Burst(fidelity), channel(owner) {}
    void reach_wire() { channel.transmit(*this); }
    void leave_wire() { channel.release(*this); }
    void arrive() { channel.finish(*this); }

    Channel& channel;
    Flow* flow = nullptr;
    Costs costs{};
    bool is_discarded = false;
  };

  const Costs& costs_of(const BurstShape& shape);
  void fetch();
  void transmit(Transit& burst);
  void release(Transit& burst);
  void finish(Transit& burst);

  World& world_;
  const Platform& platform_;
  Route route_;
  Fidelity timing_;
  PcieLink pcie_;
  Rate pcie_rate_;
  Rate link_rate_;
  Duration receive_buffer_time_;  ///< How long the rail takes to empty a full receive buffer.
  std::deque<Flow*> waiting_;
  std::deque<Transit> pool_;
  std::vector<Transit*> spare_;
  Bytes buffered_;
  Instant latest_arrival_;
  BurstShape last_shape_;
  Costs last_costs_{};
};

}  // namespace wiretwin::sim
