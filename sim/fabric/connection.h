// Both ends of one connection: the sender's pace, window, DCQCN and go-back-N, and the receiver's
// NIC and queue. What the receiver tells the sender waits in a queue, and costs an event only when
// the sender has nothing else to do.
#pragma once

#include <vector>

#include "model/base/histogram.h"
#include "sim/fabric/dcqcn.h"
#include "sim/fabric/hosts.h"
#include "sim/fabric/link.h"

namespace wiretwin::sim::fabric {

/// One direction of a PCIe rail, with the NIC's buffer before or behind it.
struct RailQueue {
  const HostSide* side = nullptr;
  Duration packet_time{};
  Duration buffer_time{};  ///< How long the rail takes to fill or empty the buffer.
  Server server;
};

struct Path {
  std::vector<FabricLink*> links;
  std::vector<FabricLink*> ack_links;  ///< Those of the way back that carry data too.
  Duration ack_delay{};
  RailQueue* sender = nullptr;
  RailQueue* receiver = nullptr;
};

class Connection : Pinned {
 public:
  /// It starts by itself, and adds its packets' latencies to those given.
  Connection(World& world, const Setup& setup, const Stream& stream, Path path,
             Histogram& latencies);

  const Path& path() const { return path_; }
  /// The least time between its packets that the hosts' software allows.
  Duration pace() const { return pace_; }
  const Counts& counts() const { return counts_; }
  /// Deliveries are counted ahead of the clock, up to this time.
  Instant counted_until() const { return consumed_at_; }
  /// Packets that have left the last link, but are not delivered within the cell's duration.
  Count unfinished() const { return late_ + fragments_; }

  /// If not, it offers itself to its first link again when it may be.
  bool is_ready_by(Instant time);
  Packet send();
  /// The packet is now setting out on its last link, and reaches the NIC after `flight`.
  void receive(const Packet& packet, Duration flight);
  void count(Counted seen) { ++counts_[seen]; }

 private:
  struct Feedback {
    Instant arrives;
    Count expected = 0;
    bool is_nak = false;
  };

  void wake();
  void wake_at(Instant time);
  void on_timer();
  void hear_feedback();
  Instant take_from_application();

  void receive_in_order(const Packet& packet, Instant landed);
  void receive_datagram(const Packet& packet, Instant landed);
  void deliver(const Packet& packet, Instant time, Count packets);
  void acknowledge(Instant time, bool is_nak);

  World& world_;
  const Stream& stream_;
  const Platform& platform_;
  Path path_;
  std::vector<FabricLink*> route_;  ///< The path's links, and a null.
  Histogram& latencies_;
  Instant end_;
  Duration host_latency_;
  Duration consume_time_;
  Duration pace_;
  Duration send_queue_time_;  ///< How long the application takes to fill its queue.
  Counts counts_;

  Dcqcn dcqcn_;
  Instant due_;  ///< When the application makes the next new packet.
  Instant ready_at_;
  Instant sent_at_;
  Instant first_sent_at_;  ///< The same for the last packet that was new.
  Instant progress_at_;    ///< When the ack timeout last began.
  double mean_gap_ = 0;    ///< Between new packets, in picoseconds.
  Count next_ = 0;
  Count acked_ = 0;
  Count highest_ = 0;
  bool is_blocked_ = false;
  bool has_timer_ = false;
  Fifo<Feedback> feedback_;
  Fifo<Instant> notifications_;  ///< Of congestion, by when they arrive.

  Count expected_ = 0;
  Count unacknowledged_ = 0;
  Count fragments_ = 0;
  Count late_ = 0;
  bool has_sent_nak_ = false;
  Instant acked_at_;
  Instant may_notify_at_;
  Instant consumed_at_;
};

}  // namespace wiretwin::sim::fabric
