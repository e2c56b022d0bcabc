// One direction of a cable, and the port that feeds it: its queue, ECN marking and PFC.
#pragma once

#include <utility>

#include "sim/core/fifo.h"
#include "sim/core/world.h"
#include "sim/net/burst.h"
#include "sim/net/switch.h"

namespace wiretwin::sim {

struct CableSpec {
  Stage stage = Stage::wire;
  Rate rate;
  Duration delay{};
};

class EgressPort : Pinned {
 public:
  EgressPort(World& world, BurstPool& pool, CableSpec cable);

  /// Packets pass that switch before this cable, or after it.
  void follow(Switch& source) { source_ = &source; }
  void lead_to(Switch& target) { target_ = &target; }

  /// Null for a port that has forwarded nothing.
  const Switch* source() const { return source_; }

  /// At 0 the cable is down. The port then goes on at its last rate, and all that it sends is lost.
  void set_rate(Rate rate);
  Rate rate() const { return rate_; }
  bool is_down() const { return is_down_; }
  /// Whether more than control packets have taken it.
  bool carries_data() const { return carries_data_; }
  const Gauge& busy_gauge() const { return cable_.gauge(); }
  /// Its `waits` are the pause frames that a switch sent.
  const Gauge& pause_gauge() const { return pause_gauge_; }
  /// If so, it waits for credits, and nobody sends it a pause frame.
  bool needs_credits() const { return target_ != nullptr && target_->has_credits(); }
  /// If not, only the far NIC can pause it.
  bool leads_to_switch() const { return target_ != nullptr; }

  /// Data from this port's own NIC, whose first packet is ready.
  void send(Burst& burst);
  /// A control packet, which waits only for the packet on the cable and those of its own kind.
  void slip(Burst& packet);

  Bytes queued() const { return queued_; }
  /// The longest that the queue has been since the last call.
  Bytes take_peak() { return std::exchange(peak_, queued_); }
  /// Whether a switch has paused it, and all that it had sent has got there.
  bool is_stopped() const { return is_paused() && world_.now() > quiet_at_; }
  const Fifo<Burst*>& queue() const { return queue_; }
  /// The port by which a queued burst came to this switch.
  static EgressPort& ingress_of(const Burst& burst) {
    return *burst.path->hops[burst.hop - 1].port;
  }

 private:
  static void reach_switch(Burst& burst);
  void admit(Burst& burst);
  bool takes_whole(const Burst& burst) const;
  void enqueue(Burst& burst);
  void drop(Burst& burst);

  bool is_paused() const { return paused_from_ <= world_.now(); }
  bool is_idle() const;
  Instant free_at() const { return std::max(cable_.free_at(), held_until_); }
  bool is_held_by_nic(const Burst& burst, Duration each);
  Duration time_each(const Burst& burst) const;
  void serve();
  void serve_when_free();
  void on_free();
  void mark(Burst& burst);
  void transmit(Burst& burst, Duration each);
  void carry(Burst& burst, Duration each);

  void count_in(const Burst& burst);
  void count_out(const Burst& burst);

  World& world_;
  BurstPool& pool_;
  Rate rate_;
  double picoseconds_per_byte_;
  Duration delay_;
  Resource cable_;
  Gauge& pause_gauge_;
  Switch* source_ = nullptr;
  Switch* target_ = nullptr;

  Fifo<Burst*> own_;
  Fifo<Burst*> queue_;
  Bytes queued_;
  Bytes peak_;
  bool carries_data_ = false;
  bool is_awake_ = false;
  bool is_down_ = false;
  Bytes own_lead_;
  Duration packet_time_{1};  ///< Of the last data sent.
  Instant control_free_at_;
  Instant quiet_at_;

  Bytes held_;  ///< What the far switch holds of what came by this cable.
  Instant paused_from_ = Instant::max();
  Instant held_until_;
};

}  // namespace wiretwin::sim
