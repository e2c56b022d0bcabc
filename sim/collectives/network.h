// Carries a collective's messages between ranks: over NVLink inside a host, and otherwise through
// the sender's thread, PCIe rails, NICs, cables and switches. Nothing is lost.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "model/network/pcie.h"
#include "model/network/topology.h"
#include "model/scenario/setup.h"
#include "sim/core/world.h"
#include "sim/devices/channel.h"

namespace wiretwin::sim {

struct RankMessage {
  // Narrow, since an all-to-all queues millions.
  std::int32_t from = 0;
  std::int32_t to = 0;
  std::int32_t channel = 0;
  std::int32_t step = 0;
  Count round = 0;
  Bytes size;
  Instant ready;
};

class RankNetwork : Pinned {
 public:
  /// Messages travel in trains of at most `train_size`, between which other senders get a turn.
  RankNetwork(World& world, const Setup& setup, Bytes train_size,
              std::function<void(const RankMessage&)> on_arrival);

  bool share_a_host(Count a, Count b) const { return a / ranks_per_host_ == b / ranks_per_host_; }
  Stage& thread_of(Count rank) { return nodes_[static_cast<std::size_t>(rank)].thread; }
  void send(const RankMessage& message);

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
    explicit Outlet(RankNetwork& owner) : network(owner) {}
    void fetch() { network.fetch(*this); }

    RankNetwork& network;
    std::deque<RankMessage> queue;
    Bytes fetched;  ///< Of the first in the queue.
    bool is_busy = false;
  };

  struct RankNode : Pinned {
    RankNode(World& world, RankNetwork& network, Count rail_count);

    Stage thread;
    Stage softirq;
    Stage duplex;
    Stage nvlink_out;
    Stage nvlink_in;
    std::deque<Rail> rails;
    std::deque<Outlet> outlets;  ///< One for each rail, and the last for NVLink.
  };

  struct MessageTransit : Pinned {
    MessageTransit(RankNetwork& owner, Fidelity fidelity) : network(owner), train(fidelity) {}
    void advance() { network.advance(*this); }
    void arrive() { network.arrive(*this); }

    RankNetwork& network;
    Train train;
    RankMessage message;
    bool is_last = false;
    Outlet* outlet = nullptr;  ///< Until the train has left it.
    std::vector<Hop> hops;
    std::size_t next_hop = 0;
  };

  struct MessageCosts {
    Bytes size;
    Packets packets;
    Duration read;
    Duration requests;
    Duration write;
    Duration send;
    Duration softirq;
    Duration receive;
  };

  const MessageCosts& costs_of(Bytes size);
  void plan_nvlink(MessageTransit& transit, Bytes size);
  void plan_network(MessageTransit& transit, Bytes size, bool is_first);
  void fetch(Outlet& outlet);
  void advance(MessageTransit& transit);
  void arrive(MessageTransit& transit);

  World& world_;
  const Setup& setup_;
  PcieLink pcie_;
  Bytes train_size_;
  Count ranks_per_host_;
  std::function<void(const RankMessage&)> on_arrival_;
  Topology topology_;
  std::optional<Router> router_;
  std::deque<Stage> links_;
  std::deque<RankNode> nodes_;
  std::deque<MessageTransit> pool_;
  std::vector<MessageTransit*> spare_;
  MessageCosts last_costs_{};
};

}  // namespace wiretwin::sim
