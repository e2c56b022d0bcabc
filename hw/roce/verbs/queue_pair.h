// One end of a reliable connection, with its completion queue and its messages' memory.
#pragma once

#include <array>
#include <span>

#include "hw/roce/plan.h"
#include "hw/roce/verbs/device.h"
#include "hw/roce/verbs/queue_pair_address.h"
#include "hw/roce/verbs/ring.h"

namespace wiretwin::hw::roce {

/// The most completions that one poll takes.
inline constexpr std::size_t kPollBatch = 16;

struct QueueSizes {
  ibv_qp_cap queues{};
  int completions = 0;
};

class VerbsQueuePair {
 public:
  /// Throws if the device cannot do what the cell asks. Receives can be posted at once.
  /// A receiver's messages land in the memory of `engine`, if that is not null.
  VerbsQueuePair(const VerbsDevice& device, const Cell& cell, QueuePairRole role, Engine* engine);
  /// `events`, unless null, tells of a completion after `ask_for_event`.
  VerbsQueuePair(const VerbsDevice& device, BufferRing ring, QueueSizes sizes,
                 ibv_comp_channel* events);

  const VerbsDevice& device() const { return device_; }
  const BufferRing& ring() const { return ring_; }
  bool sends_inline() const { return sends_inline_; }

  QueuePairAddress contact() const;
  void connect(const QueuePairAddress& peer, const Job& job);
  const QueuePairAddress& peer() const { return peer_; }

  /// Each takes a chain of requests.
  void post(ibv_send_wr& first);
  void post(ibv_recv_wr& first);

  /// Valid until the next call. Throws if a request failed.
  std::span<const ibv_wc> poll();

  /// For the next completion, and not for those that wait to be polled.
  void ask_for_event();
  /// Takes one from a channel that has one.
  static void take_event(ibv_comp_channel& events);

 private:
  void create(QueueSizes sizes, ibv_comp_channel* events);
  void initialise();
  void modify(ibv_qp_attr attributes, int mask, const char* doing);
  [[noreturn]] void fail(const ibv_wc& completion) const;

  const VerbsDevice& device_;
  BufferRing ring_;
  Owned<ibv_cq> completions_;
  Owned<ibv_qp> pair_;
  QueuePairAddress peer_;
  bool sends_inline_ = false;
  bool awaits_event_ = false;
  std::array<ibv_wc, kPollBatch> polled_{};
};

}  // namespace wiretwin::hw::roce
