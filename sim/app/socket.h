// What TCP and UDP share: sender → kernel → NIC → softirq → socket → reader → worker.
#pragma once

#include <deque>
#include <utility>
#include <vector>

#include "sim/app/ring.h"
#include "sim/app/stream.h"
#include "sim/host/task.h"

namespace wiretwin::sim {

/// Back-to-back sends reach the NIC together after about this long, as the kernel corks them.
inline constexpr Duration kSendSlice = std::chrono::microseconds(10);

/// The threads of one connection.
struct SocketSite {
  const Leg& leg;
  Thread& sender;
  Thread& worker;
  Thread* reader = nullptr;  ///< The worker itself, unless the profile has a reader.
  Thread* softirq = nullptr;
  Count batch = 0;        ///< Messages per call.
  Duration message_cost;  ///< Each message's share of a call that sends.
};

std::vector<SocketSite> place_sockets(Stream& stream, const SocketProfile& profile);

/// The receiving application. With a reader thread before it, it takes data from a queue. If it is
/// its own reader, it hands each read to its workload before it makes the next.
class Consumer final : Task {
 public:
  /// `on_room` is called when the reader may go on.
  Consumer(Stream& stream, const SocketSite& site, const SocketProfile& profile, Callback on_room);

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

template <class Socket>
class SocketStream final : public Stream {
 public:
  SocketStream(StreamPlan plan, const SocketProfile& profile) : Stream(std::move(plan)) {
    for (const SocketSite& site : place_sockets(*this, profile)) {
      sockets_.emplace_back(*this, site);
    }
  }

  Count queued() const override {
    Count messages = 0;
    for (const Socket& socket : sockets_) {
      messages += socket.queued();
    }
    return messages;
  }

 private:
  void start_sending() override {
    for (Socket& socket : sockets_) {
      socket.start();
    }
  }

  std::deque<Socket> sockets_;
};

}  // namespace wiretwin::sim
