// A NIC, the PCIe rails behind it, and its ports.
#pragma once

#include <deque>

#include "model/network/pcie.h"
#include "sim/host/host.h"
#include "sim/net/network.h"
#include "sim/nic/nic_function.h"

namespace wiretwin::sim {

/// A PCIe link, with the NIC's send engine at one end and the host's memory at the other.
struct Rail {
  explicit Rail(World& world)
      : to_nic(world, Stage::pcie_tx),
        engine(world, Stage::nic),
        to_memory(world, Stage::pcie_rx),
        memory(world.add_gauge(Stage::memory_rx)) {}

  Resource to_nic;
  Resource engine;
  Resource to_memory;
  Gauge& memory;  ///< The link has no buffer, and stands still while it waits for this.
};

class NicCard : Pinned {
 public:
  explicit NicCard(Host& host);

  Host& host() const { return host_; }
  const NicSpec& spec() const { return spec_; }
  const PcieSpec& pcie_spec() const { return pcie_spec_; }
  const PcieLink& pcie() const { return pcie_; }
  Rail& rail(Count index);

 private:
  Host& host_;
  const NicSpec& spec_;
  const PcieSpec& pcie_spec_;
  PcieLink pcie_;
  std::deque<Rail> rails_;
};

/// One port of a NIC, and so one node of the network.
class NetDevice : Pinned {
 public:
  /// Its rails count from the card's `first_rail`.
  NetDevice(NicCard& card, Network& network, Count node, Count first_rail = 0);

  NicCard& card() const { return card_; }
  Host& host() const { return card_.host(); }
  Network& network() const { return network_; }
  Count node() const { return node_; }
  /// `traffic` is as in `Host::port_inputs`.
  Bytes mtu(Inputs* traffic) const { return host().port_inputs(traffic)[&Cell::mtu]; }
  const Gauge& pipeline_gauge() const { return pipeline_.gauge(); }

  /// The packets of all its rails and both directions pass one pipeline. Its latency is part of the
  /// NIC's, so only its rate counts here. Returns when it is done with the train.
  Instant pass_pipeline(Train& train);
  /// Through the pipeline to the cable. Bursts go one at a time, so that arrivals get their turn.
  void send(Burst& burst);

  /// A number for one more connection from here, by which ECMP tells it from the others.
  Count take_source_port() { return source_ports_++; }
  /// The same for one that ends here.
  Count take_listening_port() { return listening_ports_++; }
  /// Connections take its rails in turn, so this is the function for that one's.
  NicFunction& function_for(Count connection, Inputs* traffic = nullptr);

 private:
  void send_now(Burst& burst);
  void send_next();

  NicCard& card_;
  Network& network_;
  Count node_;
  Count first_rail_;
  Count source_ports_ = 0;
  Count listening_ports_ = 0;
  Resource pipeline_;
  Fifo<Burst*> unsent_;
  Instant sends_next_at_;
  std::deque<NicFunction> functions_;
};

}  // namespace wiretwin::sim
