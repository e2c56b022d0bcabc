// One direction of a cable, and the port that feeds it: its queue in a switch's shared buffer, ECN
// marking, and PFC. However many packets are on it, it has one event pending for them.
#pragma once

#include <optional>
#include <vector>

#include "sim/core/world.h"
#include "sim/fabric/counts.h"
#include "sim/fabric/fifo.h"
#include "sim/fabric/stream.h"

namespace wiretwin::sim::fabric {

class Connection;
class FabricLink;

struct Packet {
  /// The link that it last took.
  FabricLink& link() const { return **hop; }

  Connection* connection = nullptr;
  FabricLink* const* hop = nullptr;  ///< In its connection's route, which ends with a null.
  Count sequence = 0;
  Instant born;  ///< When the application handed it over.
  Instant sent;
  bool is_marked = false;
};

/// The buffer that a switch's ports share, with its thresholds in packets. Each port's PFC headroom
/// lies beside it, and holds whatever is on its way when a pause goes out.
struct Switch {
  Switch(const SwitchSpec& values, const Stream& stream)
      : spec(values),
        free(stream.packets_in(values.buffer)),
        ecn_min(stream.packets_in(values.ecn_min)),
        ecn_max(stream.packets_in(values.ecn_max)) {}

  const SwitchSpec& spec;
  double free;  ///< Below zero while headroom is in use.
  double ecn_min;
  double ecn_max;
};

class FabricLink : Pinned {
 public:
  /// A host that forwards has a `Switch` too.
  FabricLink(World& world, const Stream& stream, Rate rate, Switch& source, Switch& target);

  Rate rate() const { return rate_; }
  Duration packet_time() const { return packet_time_; }
  /// Up to now.
  Counts counts() const;

  /// A connection of this link's host may have a packet.
  void offer(Connection& connection);
  /// The NIC at the far end pauses the link until then.
  void hold_until(Instant time);
  /// An acknowledgement slips between the packets.
  void charge(Duration time);

  bool is_paused() const { return paused_from_.has_value(); }
  const Fifo<Packet>& queue() const { return queue_; }
  const Fifo<std::pair<Instant, Packet>>& wire() const { return wire_; }

 private:
  void serve();
  void serve_when_free();
  void on_free();
  bool send_own();
  void transmit(const Packet& packet);
  void on_arrival();
  void enqueue(const Packet& packet);
  bool should_mark();
  void hold();
  void release();

  World& world_;
  const Stream& stream_;
  Rate rate_;
  Duration packet_time_;
  Duration pause_delay_;
  Switch& source_;
  Switch& target_;

  Fifo<Packet> queue_;
  Fifo<Connection*> senders_;
  Fifo<std::pair<Instant, Packet>> wire_;  ///< With when each will have passed the far switch.
  Instant free_at_;
  Duration owed_{};  ///< To acknowledgements.
  bool is_awake_ = false;
  bool is_hosts_turn_ = false;

  Count held_ = 0;  ///< Packets in the far switch that came by this link.
  std::optional<Instant> paused_from_;
  Counts counts_;
};

}  // namespace wiretwin::sim::fabric
