// One direction of a reliable RoCE connection, as the two NICs run it.
#pragma once

#include <deque>

#include "model/scenario/setup.h"
#include "sim/devices/testbed.h"

namespace wiretwin::sim {

/// The initiator posts the operation: the data's sender, except for a read. The responder posts
/// receives, if any are needed.
enum class VerbsSide { initiator, responder };

/// A workload must hear of each message, so its writes carry an immediate, which takes a receive.
inline bool needs_receives(const Cell& cell) {
  return cell.roce_op == RoceOp::send || (cell.roce_op == RoceOp::write && cell.has_workload());
}

class QueuePair final : Flow, Pinned {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    /// One more entry is in that side's completion queue.
    virtual void on_completion(VerbsSide side) = 0;
    /// A whole write is in the receiver's memory, which tells nobody there.
    virtual void on_written() = 0;
  };

  /// The responder's queue starts full of receives.
  QueuePair(Testbed& testbed, Channel& channel, Listener& listener);

  void post(VerbsSide side, Count requests);
  bool has_stalled() const { return has_stalled_; }
  Duration rnr_timer() const { return rnr_timer_; }

 private:
  struct Repost {
    Instant usable_at;
    Count receives;
  };

  bool fetch(Burst& burst, Count most_packets) override;
  void on_arrived(Burst& burst) override;

  void request_reads();
  void on_read_requested();
  void on_message_landed();
  void on_acknowledged();
  void on_refused();
  void on_stall_over();

  World& world_;
  Meter& meter_;
  const Setup& setup_;
  Channel& channel_;
  Listener& listener_;
  Gauge& wait_gauge_;
  Duration rnr_timer_;
  Bytes packet_size_;

  // The data's sender. Messages are numbered from 0.
  Count sendable_ = 0;
  Count sending_ = 0;
  Bytes sending_offset_;
  bool is_stalled_ = false;
  bool has_stalled_ = false;

  // The data's receiver.
  Count expected_ = 0;
  Bytes expected_offset_;
  Count receives_;
  std::deque<Repost> reposts_;
  Count reads_posted_ = 0;
  Count reads_requested_ = 0;
};

}  // namespace wiretwin::sim
