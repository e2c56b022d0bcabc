// Carries a collective's messages between ranks: over NVLink inside a host, and otherwise through
// the sender's proxy thread and a connection for each peer and channel.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <unordered_map>
#include <vector>

#include "sim/core/delay_line.h"
#include "sim/host/nvlink.h"
#include "sim/nic/net_device.h"
#include "sim/transport/messenger.h"

namespace wiretwin::sim {

/// Where a rank runs. A host's ranks are consecutive.
struct RankSite {
  Host& host;
  Count gpu = 0;
  NetDevice* device = nullptr;  ///< Null if all ranks share a host.
};

struct RankMessage {
  // Narrow, since an all-to-all queues millions.
  std::int32_t from = 0;
  std::int32_t to = 0;
  std::int32_t channel = 0;
  std::int32_t step = 0;
  Count round = 0;
  Bytes size;
  Instant ready;  ///< When the sender has written all that the receiver must wait for.
};

class RankLinks : Pinned {
 public:
  /// A rank has messages on their way on at most this many connections; others wait their turn.
  static constexpr Count kMostBusy = 32;
  /// Beyond this many in all, a rank closes those that are idle.
  static constexpr Count kAmpleConnections = 50'000;

  /// Each message stands for a `bundle` of them, and has the size of all.
  RankLinks(Inputs& inputs, Meter& meter, ThreadGroup& threads, const std::vector<RankSite>& sites,
            Count channels, Count bundle, std::function<void(const RankMessage&)> on_arrival);

  bool share_a_host(Count a, Count b) const { return a / ranks_per_host_ == b / ranks_per_host_; }
  Thread& thread_of(Count rank) { return proxies_[static_cast<std::size_t>(rank)].thread; }
  /// A kernel's stores cross NVLink as it makes them, from `begun` on. The NIC gets only whole
  /// messages.
  void send(const RankMessage& message, Instant begun);
  Count queued() const { return queued_; }
  bool is_idle() const;

 private:
  struct Proxy;
  struct Peer {
    void on_message() { proxy->owner.on_message(*this); }

    Proxy* proxy = nullptr;
    std::unique_ptr<Messenger> messenger;
    Fifo<RankMessage> on_their_way;
  };

  struct Proxy : Pinned {
    Proxy(RankLinks& links, const RankSite& rank_site);

    RankLinks& owner;
    RankSite site;
    Thread& thread;
    DelayLine<RankMessage> posting;
    Fifo<RankMessage> waiting;
    std::unordered_map<Count, Peer> peers;  ///< By rank and channel.
    Count busy = 0;
  };

  /// The GPUs of one host.
  struct Island : Pinned {
    Island(RankLinks& links, Host& host);

    std::vector<Fifo<RankMessage>> on_their_way;  ///< For each pair.
    Nvlink nvlink;
  };

  /// One that has crossed NVLink, but that its receiver cannot use yet.
  struct Unseen {
    void see() { owner->see(*this); }

    RankLinks* owner = nullptr;
    RankMessage message;
  };

  void on_stored(const RankMessage& message, Duration latency);
  void see(Unseen& unseen);
  void post(const RankMessage& message);
  void drain(Proxy& proxy);
  Peer& peer_for(Proxy& proxy, const RankMessage& message);
  void on_message(Peer& peer);
  void deliver(const RankMessage& message);

  World& world_;
  Inputs& inputs_;
  Meter& meter_;
  const CollectiveProfile& profile_;
  Count channels_;
  Count bundle_;
  Count ranks_per_host_;
  Duration fence_;
  Duration handing_over_{};  ///< From a message being written to the proxy beginning on it.
  bool checks_flags_ = false;
  std::function<void(const RankMessage&)> on_arrival_;
  std::deque<Unseen> unseen_;
  std::vector<Unseen*> spare_unseen_;
  std::deque<Proxy> proxies_;
  std::deque<Island> islands_;
  /// For each rank's channel, the messages that the proxy has yet to notice.
  std::deque<DelayLine<RankMessage>> unnoticed_;
  Count connections_ = 0;
  Count queued_ = 0;
};

}  // namespace wiretwin::sim
