// One direction of a reliable RoCE connection, as the two NICs run it: acknowledgements, reads,
// receiver-not-ready waits, go-back-N and DCQCN.
#pragma once

#include <optional>

#include "model/scenario/cell.h"
#include "sim/core/fifo.h"
#include "sim/core/timer.h"
#include "sim/nic/flow.h"
#include "sim/transport/send_gate.h"
#include "sim/transport/work_request.h"

namespace wiretwin::sim {

/// The initiator posts the operation: the data's sender, except for a read. The responder posts
/// receives, if any are needed.
enum class VerbsSide { initiator, responder };

struct QueuePairSpec {
  RoceOp op = RoceOp::write;
  /// Those posted at the start; 0 if messages take none.
  Count receives = 0;
  Duration rnr_timer{};
  bool has_cold_buffers = false;
  Bytes inline_size;       ///< Sends and writes up to this carry their data in the request.
  Count signal_every = 1;  ///< Requests for each completion that the initiator's NIC writes.
};

class QueuePair final : Flow {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    /// One more entry is in that side's completion queue.
    virtual void on_completion(VerbsSide side) = 0;
    /// A whole write is in the receiver's memory, which tells nobody there.
    virtual void on_written() = 0;
    /// A sender that has no send queue may post its next message now.
    virtual void on_starved() {}
  };

  QueuePair(const FlowEnds& ends, const QueuePairSpec& spec,
            const CongestionControlFactory& control, Listener& listener);

  /// Sends, writes or reads, each of that size.
  void post(Bytes size, Count messages);
  void post_receives(Count receives);

  /// For a sender that is only a port: the data goes at that rate, or at the cable's if it is 0,
  /// and the listener hears when all has gone.
  void send_evenly(Rate rate) { even_rate_ = rate; }

  using Flow::line_rate;
  using Flow::ring;
  bool has_stalled() const { return has_stalled_; }
  /// Whether nothing is under way, so that it may be destroyed.
  bool is_idle() const {
    return requests_.empty() && is_drained() && !is_stalled_ && !timer_.has_events() &&
           !gate_.has_events();
  }

 private:
  enum class Reply : Count { ack, nak, not_ready, read_request, congestion };

  struct Repost {
    Instant usable_at;
    Count receives = 0;
  };

  // The data's sender.
  bool fetch(Offer& offer, const BurstLimit& limit) override;
  BurstShape shape_of(const PacketHeader& header) const;
  void set_times(Offer& offer, const WorkRequest& request);
  void on_control(const PacketHeader& header) override;
  void on_ack(const PacketHeader& header);
  void on_congestion();
  void complete_up_to(Bytes position);
  void go_back();
  void go_back_after_loss();
  void on_timeout();
  void on_stall_over();
  void on_gate_open() { ring(); }
  void on_lost(const Burst& burst, Tally where) override;
  void on_control_lost() override { timer_.set_dormant(false); }

  // The data's receiver.
  bool wants(const PacketHeader& header) override;
  void on_marked() override;
  void on_arrived(Burst& burst) override;
  void on_out_of_order(const Burst& burst);
  bool take_receive();
  void reply(Reply reply, Instant echo = {}, Duration delay = {});
  void request_reads();

  bool is_read() const { return spec_.op == RoceOp::read; }
  void restart_timer(bool awaits_answer);

  QueuePairSpec spec_;
  Listener& listener_;
  const NicSpec& nic_;
  Bytes mtu_;
  Bytes turn_size_;
  std::optional<Rate> even_rate_;
  SendGate gate_;
  Timer timer_;
  Duration timeout_;
  bool has_own_control_;  ///< If not, DCQCN.

  // Places in the stream of all its messages' data.
  Fifo<WorkRequest> requests_;  ///< Those that are not complete.
  Bytes oldest_begin_;          ///< Of the first of them.
  Count sending_ = 0;           ///< Which of them `next_` lies in.
  Bytes posted_;
  Bytes sendable_;
  Bytes next_;
  Bytes acked_;
  Bytes asked_;         ///< Where the sender last asked for an acknowledgement.
  Bytes resend_until_;  ///< What lies before this was sent before a loss.
  /// After a loss: what may be in flight. It grows by what is acknowledged.
  std::optional<Bytes> restart_window_;
  Bytes marks_heard_;
  Instant sent_at_;
  Instant asked_at_;
  Instant read_heard_at_;  ///< When the last read request came.
  FetchTurns turns_;
  bool is_stalled_ = false;
  bool has_stalled_ = false;
  RareWait rnr_wait_{Stage::rnr};
  RareWait timeout_wait_{Stage::retransmit};

  Bytes
      taken_in_;  ///< By the NIC, in order. Its rail has yet to write what lies beyond `expected_`.
  Bytes expected_;
  Bytes marks_seen_;
  Count receives_;
  Fifo<Repost> reposts_;
  Count reads_requested_ = 0;  ///< Of `requests_`.
  RareWait read_wait_{Stage::read_depth};
  bool has_sent_nak_ = false;
  bool is_refusing_ = false;
  Instant may_notify_at_;
};

}  // namespace wiretwin::sim
