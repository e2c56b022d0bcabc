// One PCIe function of a port: its send and receive buffers, and the rail that serves them.
#pragma once

#include "model/machine/platform.h"
#include "sim/core/delay_line.h"
#include "sim/core/fifo.h"
#include "sim/core/world.h"
#include "sim/net/burst.h"
#include "sim/nic/burst_shape.h"

namespace wiretwin::sim {

class Flow;
class NetDevice;
struct Offer;
struct Rail;

/// The most that a flow may hand over in one turn, unless one datagram needs more.
struct BurstLimit {
  Count packets = 0;
  Bytes size;
};

/// Fetches bursts from its flows in turn while the send buffer has room. On a host that is only a
/// port, each flow has one packet at the cable instead.
class NicFunction : Pinned {
 public:
  NicFunction(NetDevice& device, Rail& rail);

  NetDevice& device() const { return device_; }
  const Rail& rail() const { return rail_; }
  const BurstLimit& burst_limit() const { return limit_; }

  /// The doorbell: `flow` has something to send.
  void ring(Flow& flow);
  /// The burst is on the cable, and frees its part of the send buffer as it goes.
  void on_left(Flow& flow, const Burst& burst);

  /// When a burst that takes `on_its_way` to get here may set out, lest the receive buffer
  /// overflow.
  Instant room_at(const Burst& burst, Duration on_its_way) const;
  /// Whether the receive buffer has room for a burst that has just come.
  bool has_room_for(const Burst& burst) const;
  bool is_half_full() const;
  /// Writes it to memory, and moves its train to when a core sees each packet.
  void receive(Burst& burst);

 private:
  /// Each packet's, but the control traffic of all.
  struct RailTimes {
    Duration each;
    Duration control;
  };
  struct Departure {
    Flow* flow = nullptr;
    Bytes buffered;
    Count packets = 0;
  };

  void fetch();
  Burst* take_burst(Flow& flow, Offer& offer);
  void read_data(const Offer& offer, Train& train);
  void send_directly(Flow& flow);
  static void pace(Flow& flow, Burst& burst, Duration spacing);
  static void reach_cable(Burst& burst);
  static void reach_port(Burst& burst);
  void release(const Departure& departure);
  Duration translation_time(const BurstShape& shape) const;
  const RailTimes& reading_times(const BurstShape& shape);
  const RailTimes& writing_times(const BurstShape& shape);

  World& world_;
  NetDevice& device_;
  Rail& rail_;
  const PcieSpec& pcie_;
  bool is_only_port_;
  Rate pcie_rate_;
  BurstLimit limit_;
  Bytes send_buffer_;
  Duration receive_buffer_time_;  ///< How long the rail takes to empty a full receive buffer.
  Duration resume_time_;          ///< And to empty as much as ends a pause.
  Duration longest_write_;        ///< No write crosses a page.

  Fifo<Flow*> waiting_;
  Bytes buffered_;
  DelayLine<Departure> departures_;

  // Most bursts are like the one before.
  BurstShape read_shape_;
  BurstShape written_shape_;
  RailTimes reading_{};
  RailTimes writing_{};
};

}  // namespace wiretwin::sim
