// Senders that send messages of one size, and their receivers.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "sim/app/compute_queue.h"
#include "sim/app/leg.h"
#include "sim/app/pacer.h"
#include "sim/app/traffic.h"
#include "sim/congestion_control.h"
#include "sim/nic/flow.h"
#include "sim/nic/net_device.h"

namespace wiretwin::sim {

/// One host's traffic to another. With `direction=both`, as much goes back.
struct StreamFlow {
  NetDevice& near;
  NetDevice& far;
  Meter& meter;
  Count connections = 1;
};

/// What a traffic file says of one flow.
struct ListedFlow {
  Count number = 0;  ///< ECMP tells it from the others by this.
  /// Its place among the flows that have its settings, for `burst_phase`.
  Count place = 0;
  Count siblings = 1;
  Instant until = Instant::max();
  /// Of each direction; 0 if it lasts. `on_finished` is called when all has arrived or been lost.
  Bytes size;
  std::optional<Callback> on_finished;
};

struct StreamPlan {
  Inputs& inputs;
  std::vector<StreamFlow> flows;
  CongestionControlFactory control;
  std::optional<ListedFlow> listed;
};

class Stream : public Traffic {
 public:
  explicit Stream(StreamPlan plan);

  Inputs& inputs() const { return plan_.inputs; }
  const CongestionControlFactory& control() const { return plan_.control; }
  /// Each connection's way there, and then its way back if it has one.
  const std::vector<Leg>& legs() const { return legs_; }
  Bytes payload() const { return payload_; }
  /// As `gbps` counts it.
  Bytes message_size() const { return message_size_; }
  /// Each leg's paced rate; 0 is unpaced.
  Rate target_each() const { return target_each_; }

  /// When its senders stop.
  Instant until() const { return plan_.listed ? plan_.listed->until : Instant::max(); }
  bool has_size() const { return countdown_.has_value(); }

  /// That thread receives the leg's messages, and so has the stream's stalls.
  void receives_on(Thread& thread, const Leg& leg) const;
  /// For one more thread that receives that leg. Null if there is no workload.
  ComputeQueue* add_compute_queue(const Leg& leg, Callback on_call_ended);
  const std::deque<ComputeQueue>& compute_queues() const { return compute_queues_; }

  void start() final;
  bool is_idle() const final;
  bool pushes_back() const override { return inputs()[&Cell::transport] == Transport::tcp; }
  /// The length of a stall that may yet happen although it is rare; 0 if there is none.
  virtual Duration possible_stall() const { return {}; }

 private:
  virtual void start_sending() = 0;
  virtual bool are_programs_idle() const = 0;
  void add_legs();
  void set_origins();
  void set_size(Bytes size, Callback on_finished);

  StreamPlan plan_;
  std::vector<Leg> legs_;
  std::deque<Rally> rallies_;
  std::optional<Countdown> countdown_;
  Bytes payload_;
  Bytes message_size_;
  Rate target_each_;
  std::deque<ComputeQueue> compute_queues_;
};

/// Of the plan's `transport`.
std::unique_ptr<Stream> make_stream(StreamPlan plan);

std::unique_ptr<Stream> make_dpdk_stream(StreamPlan plan);
std::unique_ptr<Stream> make_roce_stream(StreamPlan plan);
std::unique_ptr<Stream> make_tcp_stream(StreamPlan plan);
std::unique_ptr<Stream> make_udp_stream(StreamPlan plan);

}  // namespace wiretwin::sim
