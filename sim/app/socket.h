// What TCP and UDP share: sender → kernel → NIC → softirq → socket → reader → worker.
#pragma once

#include <deque>
#include <memory>

#include "sim/app/ring.h"
#include "sim/app/stream.h"
#include "sim/host/task.h"

namespace wiretwin::sim {

/// Back-to-back sends reach the NIC together after about this long, as the kernel corks them.
inline constexpr Duration kSendSlice = std::chrono::microseconds(10);

/// The threads of one connection.
struct SocketSite {
  const Leg& leg;
  Thread* sender = nullptr;  ///< Null on a host that is only a port.
  Thread& worker;
  Thread* reader = nullptr;  ///< The worker itself, unless the profile has a reader.
  Thread* softirq = nullptr;
  Count batch = 0;        ///< Messages per call.
  Duration message_cost;  ///< Each message's share of a call that sends.
};

/// That of the stream's transport.
const SocketProfile& socket_profile(Stream& stream, const Host& host);

/// Both ends of one leg.
class Socket {
 public:
  virtual ~Socket() = default;

  virtual void start() = 0;
  virtual Count queued() const = 0;
  virtual bool is_idle() const = 0;
};

using OpenSocket = std::unique_ptr<Socket> (*)(Stream& stream, const SocketSite& site);

std::unique_ptr<Stream> make_socket_stream(StreamPlan plan, OpenSocket open);

/// The receiving application. With a reader thread before it, it takes data from a queue. If it is
/// its own reader, it hands each read to its workload before it makes the next.
class Consumer final : Task {
 public:
  /// `on_room` is called when the reader may go on.
  Consumer(Stream& stream, const SocketSite& site, Callback on_room);

  bool has_room();
  /// How the reader waits while there is none.
  TaskStep wait_for_room() const { return TaskStep::wait(handover_latency_); }
  Count queued() const { return messages_.size(); }
  bool is_idle() const { return handovers_.empty() && is_parked(); }

  /// Takes `messages` from `ring`, read as `items` buffers that each cost the worker some time.
  void take(Ring& ring, Count messages, Count items);

 private:
  struct Handover {
    Count messages;
    Count items;
  };

  TaskStep begin() override;
  void end() override;
  /// Returns when the last was sent.
  Instant deliver(Ring& ring, Count messages);
  void on_call_ended();

  const Leg& leg_;
  const SocketProfile& profile_;
  Duration handover_latency_;  ///< Of waking the reader or the worker; none if they are one.
  Callback on_room_;
  ComputeQueue* compute_;
  Count taking_ = 0;
  Ring messages_;
  std::deque<Handover> handovers_;
};

}  // namespace wiretwin::sim
