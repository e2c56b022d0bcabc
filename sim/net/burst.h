// What travels through the network: packets of one flow that its NIC sent in a row.
#pragma once

#include <deque>
#include <vector>

#include "model/base/units.h"
#include "sim/core/scheduler.h"
#include "sim/core/train.h"

namespace wiretwin::sim {

class EgressPort;
struct Burst;

/// The way from one NIC to another, and what its two ends do.
class Path : Pinned {
 public:
  struct Hop {
    EgressPort* port;
    Instant latest;  ///< When the last packet so far reaches the far end, so that none overtakes.
  };

  virtual ~Path() = default;

  /// The burst has been put on the first cable; its train tells when.
  virtual void on_left(Burst& /*burst*/) {}
  /// When the far NIC will let it set out on the last cable, which it takes `on_cable` to cross.
  virtual Instant room_at(const Burst& /*burst*/, Duration /*on_cable*/) const { return {}; }
  /// Whether the far NIC may soon drop packets.
  virtual bool is_filling() const { return false; }
  /// It has been put on the last cable; its train and `delay` tell when it reaches the NIC. The
  /// path must give it back to the pool.
  virtual void on_carried(Burst& burst) = 0;
  /// A full switch or a cable that is down has lost it.
  virtual void on_dropped(const Burst& /*burst*/) {}
  /// For the accounts: the messages that would be lost with it.
  virtual Count datagrams_in(const Burst& /*burst*/) const { return 0; }

  std::vector<Hop> hops;
  Count bursts = 0;         ///< On their way.
  Count packets_ahead = 0;  ///< Those that wait at the far NIC for the rest of their burst.
};

/// What the transport wrote in a burst's packets. The network only carries it, but gives each
/// packet its own `number`, `offset` and `size` when it splits the burst.
struct PacketHeader {
  Count number = 0;  ///< Of the first packet, among all that the flow has sent.
  Bytes offset;      ///< Of the data in the flow's stream.
  Bytes size;
  Bytes packet_size;  ///< The data in each packet but the last.
  /// What these mean is the transport's own affair.
  Bytes begin;
  Bytes end;
  Count tag = 0;
  Instant born;
};

enum class BurstKind : char {
  data,
  control,  ///< A small packet, such as an acknowledgement. It goes before its NIC's queued data.
  urgent,   ///< The same, with a priority of its own in switches too.
};

struct Burst : Pinned {
  explicit Burst(Fidelity fidelity) : train(fidelity) {}

  Train train;
  PacketHeader header;
  Path* path = nullptr;
  std::size_t hop = 0;  ///< The cables that it has been put on.
  Bytes wire;
  Count marked = 0;     ///< Packets with ECN's mark.
  Count split_off = 0;  ///< Packets that have gone ahead alone.
  Bytes wire_each;      ///< Of each of those.
  BurstKind kind{};
  bool is_ecn_capable = false;
  bool has_tail = true;  ///< Whether it holds the last packet of those sent together.

  // For the NICs.
  bool is_paced = false;   ///< If so, its later packets are fetched only as they fall due.
  Bytes buffered;          ///< What it holds of the send buffer.
  Duration write_time{};   ///< Each packet's, on the receiver's PCIe rail.
  Duration refill_time{};  ///< That rail's, to fetch new descriptors for all.
  Duration delay{};        ///< Between the last cable and the receiver's rail.
};

class BurstPool {
 public:
  explicit BurstPool(Fidelity fidelity) : fidelity_(fidelity) {}

  /// One at the start of that path, with whatever else it last held.
  Burst& take(Path& path) {
    if (spare_.empty()) {
      spare_.push_back(&all_.emplace_back(fidelity_));
    }
    Burst& burst = *spare_.back();
    spare_.pop_back();
    ++path.bursts;
    burst.path = &path;
    burst.hop = 0;
    burst.marked = burst.split_off = 0;
    burst.has_tail = true;
    return burst;
  }

  void give_back(Burst& burst) {
    --burst.path->bursts;
    burst.path = nullptr;
    spare_.push_back(&burst);
  }

  /// Takes the next packet off a burst, as a burst of its own.
  Burst& split(Burst& whole);

  /// Those with a path are on their way.
  const std::deque<Burst>& all() const { return all_; }

 private:
  Fidelity fidelity_;
  std::deque<Burst> all_;
  std::vector<Burst*> spare_;
};

}  // namespace wiretwin::sim
