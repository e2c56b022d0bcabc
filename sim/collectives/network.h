// Carries a collective's messages between ranks: over NVLink inside a host, and otherwise through
// the sender's thread, PCIe rails, NICs, cables and switches. Nothing is lost.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "model/pcie.h"
#include "model/setup.h"
#include "model/topology.h"
#include "sim/core/world.h"
#include "sim/devices/channel.h"

namespace wiretwin::sim {

struct Message {
  // Narrow, since an all-to-all queues millions.
  std::int32_t from = 0;
  std::int32_t to = 0;
  std::int32_t channel = 0;
  std::int32_t step = 0;
  Count round = 0;
  Bytes size;
  Instant ready;
};

class Network : Pinned {
 public:
  /// Messages travel in trains of at most `train_size`, between which other senders get a turn.
  Network(World& world, const Setup& setup, Bytes train_size,
          std::function<void(const Message&)> on_arrival);

  bool share_a_host(Count a, Count b) const { return a / ranks_per_host_ == b / ranks_per_host_; }
  Stage& thread_of(Count rank) { return nodes_[static_cast<std::size_t>(rank)].thread; }
  void send(const Message& message);

 private:
  struct Hop {
    Stage* stage;
    Duration work;
    Duration delay;  ///< On the way to the next.
    bool merges;     ///< Other senders' trains come here too, and must do so in order of time.
  };

  /// One way out of a rank. Its messages go in turn, and a train is fetched when the last is on its
  /// way.
  struct Outlet : Pinned {
    explicit Outlet(Network& owner) : network(owner) {}
    void fetch() { network.fetch(*this); }

    Network& network;
    std::deque<Message> queue;
    Bytes fetched;  ///< Of the first in the queue.
    bool is_busy = false;
  };

  struct Node : Pinned {
    Node(World& world, Network& network, Count rail_count);

    Stage thread;
    Stage softirq;
    Stage duplex;
    Stage nvlink_out;
    Stage nvlink_in;
    std::deque<Rail> rails;
    std::deque<Outlet> outlets;  ///< One for each rail, and the last for NVLink.
  };

  struct Transit : Pinned {
    Transit(Network& owner, Fidelity fidelity) : network(owner), train(fidelity) {}
    void advance() { network.advance(*this); }
    void arrive() { network.arrive(*this); }

    Network& network;
    Train train;
    Message message;
    bool is_last = false;
    Outlet* outlet = nullptr;  ///< Until the train has left it.
    std::vector<Hop> hops;
    std::size_t next_hop = 0;
  };

  struct Costs {
    Bytes size;
    Packets packets;
    Duration read;
    Duration requests;
    Duration write;
    Duration send;
    Duration softirq;
    Duration receive;
  };

  const Costs& costs_of(Bytes size);
  void plan_nvlink(Transit& transit, Bytes size);
  void plan_network(Transit& transit, Bytes size, bool is_first);
  void fetch(Outlet& outlet);
  void advance(Transit& transit);
  void arrive(Transit& transit);

  World& world_;
  const Setup& setup_;
  PcieLink pcie_;
  Bytes train_size_;
  Count ranks_per_host_;
  std::function<void(const Message&)> on_arrival_;
  Topology topology_;
  std::optional<Router> router_;
  std::deque<Stage> links_;
  std::deque<Node> nodes_;
  std::deque<Transit> pool_;
  std::vector<Transit*> spare_;
  Costs last_costs_{};
};

}  // namespace wiretwin::sim
