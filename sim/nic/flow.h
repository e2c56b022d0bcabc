// What a transport and the NICs say to each other.
#pragma once

#include <memory>
#include <vector>

#include "sim/core/meter.h"
#include "sim/net/burst.h"
#include "sim/net/network.h"
#include "sim/nic/nic_function.h"

namespace wiretwin::sim {

struct FlowEnds {
  NicFunction& from;
  NicFunction& to;
  Meter& meter;
  /// Tells apart the connections between two NICs, as a source port does.
  Count connection = 0;
  /// As in `Host::port_inputs`.
  Inputs* traffic = nullptr;

  Bytes mtu() const;
};

/// The next packets of a send queue.
struct Offer {
  PacketHeader header;
  BurstShape shape;
  Duration spacing{};  ///< Between its packets, if they are paced.
  bool is_ecn_capable = false;
  /// When the NIC may ask for its data, or has it, if it came with the request.
  Instant known_at;
  bool is_inline = false;
  Duration completion_time{};  ///< From its data to the completion that tells the receiver.
};

enum class Delivery {
  datagrams,  ///< Nothing comes back, and a full NIC may drop them.
  unpaused,   ///< The same, at a port that pauses only by a fabric's PFC.
  reliable,   ///< Control packets come back, and a full NIC pauses its cable if it can.
};

/// A send queue, and whatever receives its packets at the far end.
class Flow : Pinned {
 public:
  Flow(const FlowEnds& ends, Delivery delivery);
  virtual ~Flow();

 protected:
  /// Returns false if nothing is queued; the flow must then ring the doorbell again.
  virtual bool fetch(Offer& offer, const BurstLimit& limit) = 0;
  /// That many packets have left the sender.
  virtual void on_sent(Count /*packets*/) {}
  /// Whether the receiving NIC, which has just taken it in, writes it to memory.
  virtual bool wants(const PacketHeader& /*header*/) { return true; }
  /// A switch marked some of the packets that have just reached the receiving NIC.
  virtual void on_marked() {}
  /// Its last packet is in the receiver's memory. A switch may have split it.
  virtual void on_arrived(Burst& burst) = 0;
  /// `where` is `dropped_at_switch` or `dropped_at_nic`.
  virtual void on_lost(const Burst& /*burst*/, Tally /*where*/) {}
  virtual void on_control_lost() {}
  /// A control packet has come back.
  virtual void on_control(const PacketHeader& /*header*/) {}
  /// The datagrams that end in these packets.
  virtual Count datagrams_in(Count /*first_packet*/, Count /*packets*/) const { return 0; }

  /// For a receive ring of that depth. What it drops of a longer train depends on each packet's
  /// time.
  void time_packets_for(Count ring_depth) {
    timing_ = ring_depth < burst_limit().packets ? Fidelity::exact : timing_;
  }
  void ring() { from_.ring(*this); }
  /// From the receiver to the sender, who acts on it `delay` after it has come.
  void send_back(const PacketHeader& header, Bytes on_wire, BurstKind kind = BurstKind::control,
                 Duration delay = {});

  World& world() const { return world_; }
  Meter& meter() const { return meter_; }
  NetDevice& sender() const { return from_.device(); }
  NetDevice& receiver() const { return to_.device(); }
  const BurstLimit& burst_limit() const { return from_.burst_limit(); }
  /// Of its first cable.
  Rate line_rate() const { return forward_.hops.front().port->rate(); }
  /// When the last data that the NIC has asked for arrives there.
  Instant fetched_at() const { return fetched_at_; }
  /// Whether any packet of a reliable flow can be lost.
  bool may_lose() const { return may_lose_; }
  /// Whether the NICs and the network hold nothing of it.
  bool is_drained() const;

 private:
  friend class NicFunction;

  class Way : public Path {
   public:
    explicit Way(Flow& owner) : flow(owner) {}

    Flow& flow;

   protected:
    /// A short burst must not overtake the end of a long one.
    void arrive_in_order(const Burst& burst, Callback on_arrival);
  };

  class DataWay final : public Way {
   public:
    using Way::Way;

   private:
    void on_left(Burst& burst) override;
    Instant room_at(const Burst& burst, Duration on_cable) const override;
    void on_carried(Burst& burst) override;
    bool is_filling() const override { return !flow.is_paused_by_nic_ && flow.to_.is_half_full(); }
    void on_dropped(const Burst& burst) override;
    Count datagrams_in(const Burst& burst) const override;
    bool rejoin(Burst& burst);
    static void arrive(Burst& burst);

    Bytes size_ahead_;
    Count marked_ahead_ = 0;
  };

  class ControlWay final : public Way {
   public:
    using Way::Way;

   private:
    void on_carried(Burst& burst) override;
    void on_dropped(const Burst& /*burst*/) override { flow.on_control_lost(); }
    static void arrive(Burst& burst);
  };

  class Rerouter;

  static Flow& of(const Burst& burst) { return static_cast<Way*>(burst.path)->flow; }
  Burst& begin_burst(const Offer& offer);
  void take_hops(std::vector<Path::Hop> hops);

  World& world_;
  BurstPool& pool_;
  NicFunction& from_;
  NicFunction& to_;
  Meter& meter_;
  DataWay forward_{*this};
  ControlWay back_{*this};
  Duration latency_;  ///< Through both NICs.
  Fidelity timing_ = world_.fidelity();
  Instant paced_until_;
  Instant rung_at_;  ///< When its queue last ceased to be empty.
  Instant fetched_at_;
  Count packets_fetched_ = 0;
  Count departures_ = 0;
  std::unique_ptr<Rerouter> rerouter_;  ///< Only where cables fail.
  bool is_changing_route_ = false;
  bool is_queued_ = false;
  bool is_paused_by_nic_ = false;
  bool may_lose_ = false;
  /// A reliable transport acts only on a burst's last packet, so where none can be lost, those that
  /// a switch has parted need no events of their own.
  bool rejoins_ = false;
};

}  // namespace wiretwin::sim
