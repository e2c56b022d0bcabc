// What TCP and UDP share: sender → kernel → NIC → softirq → socket → reader → worker.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "sim/devices/ring.h"
#include "sim/devices/task.h"
#include "sim/devices/testbed.h"
#include "sim/transports/traffic.h"

namespace wiretwin::sim {

/// Back-to-back sends reach the NIC together after about this long, as the kernel corks them.
inline constexpr Duration kSendSlice = std::chrono::microseconds(10);

/// The place of one connection on the testbed.
struct SocketSite {
  End receiver;
  Channel& channel;
  Cpu& sender_cpu;
  Cpu& receiver_cpu;
  Thread& sender;
  Thread& worker;
  Thread* reader = nullptr;  ///< The worker itself, unless the profile has a reader.
  Thread* softirq = nullptr;
  Count batch = 0;        ///< Messages per call.
  Duration message_cost;  ///< Each message's share of a call that sends.
  Rate target;
};

std::vector<SocketSite> place_sockets(Testbed& testbed, const SocketProfile& profile);

/// The receiving application. With a reader thread before it, it takes data from a queue. If it is
/// its own reader, it hands each read to its workload before it makes the next.
class Consumer final : Task {
 public:
  /// `on_room` is called when the reader may go on.
  Consumer(Testbed& testbed, const SocketSite& site, const SocketProfile& profile,
           Callback on_room);

  bool has_room();
  /// How the reader waits while there is none.
  TaskStep wait_for_room() const { return TaskStep::wait(handover_latency_); }
  Count queued() const { return messages_.size(); }

  /// Takes `messages` from `ring`, read as `items` buffers that each cost the worker some time.
  void take(Ring& ring, Count messages, Count items);

 private:
  struct Handover {
    Count messages;
    Count items;
  };

  TaskStep begin() override;
  void end() override;
  void deliver(Ring& ring, Count messages);
  void on_call_ended();

  Meter& meter_;
  const SocketProfile& profile_;
  Duration handover_latency_;  ///< Of waking the reader or the worker; none if they are one.
  Callback on_room_;
  ComputeQueue* compute_;
  Count taking_ = 0;
  Ring messages_;
  std::deque<Handover> handovers_;
};

template <class Connection>
class SocketTraffic final : public Traffic {
 public:
  SocketTraffic(Testbed& testbed, const SocketProfile& profile) : testbed_(testbed) {
    for (const SocketSite& site : place_sockets(testbed, profile)) {
      connections_.emplace_back(testbed, site);
    }
  }

  void start() override {
    for (Connection& connection : connections_) {
      connection.start();
    }
  }

  Count in_flight() const override {
    Count messages = testbed_.messages_in_flight();
    for (const Connection& connection : connections_) {
      messages += connection.queued();
    }
    return messages;
  }

 private:
  Testbed& testbed_;
  std::deque<Connection> connections_;
};

}  // namespace wiretwin::sim
