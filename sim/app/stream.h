// Senders that send messages of one size for as long as the run lasts, and their receivers.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "sim/app/compute_queue.h"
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

struct StreamPlan {
  Inputs& inputs;
  std::vector<StreamFlow> flows;
  CongestionControlFactory control;
};

/// One direction of one connection.
struct Leg {
  Host& sender() const { return ends.from.device().host(); }
  Host& receiver() const { return ends.to.device().host(); }

  FlowEnds ends;
  bool is_forward = true;
  /// The connection's place among those of each of its ports.
  Count sender_turn = 0;
  Count receiver_turn = 0;
};

class Stream : public Traffic {
 public:
  explicit Stream(StreamPlan plan);

  Inputs& inputs() const { return plan_.inputs; }
  const CongestionControlFactory& control() const { return plan_.control; }
  /// Each connection's way there, and then its way back if it has one.
  const std::vector<Leg>& legs() const { return legs_; }
  /// As `gbps` counts it.
  Bytes message_size() const { return message_size_; }
  /// Each leg's paced rate; 0 is unpaced.
  Rate target_each() const { return target_each_; }

  /// For one more thread that receives that leg. Null if there is no workload.
  ComputeQueue* add_compute_queue(const Leg& leg, Callback on_call_ended);
  const std::deque<ComputeQueue>& compute_queues() const { return compute_queues_; }

  void start() final;
  bool pushes_back() const override { return inputs()[&Cell::transport] == Transport::tcp; }
  /// The length of a stall that may yet happen although it is rare; 0 if there is none.
  virtual Duration possible_stall() const { return {}; }

 private:
  virtual void start_sending() = 0;

  StreamPlan plan_;
  std::vector<Leg> legs_;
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
