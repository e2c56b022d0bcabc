// One direction of a TCP connection, as the two kernels run it: buffers, the window, receive
// processing, and recovery from loss. The programs' calls are `TcpCalls`.
#pragma once

#include <map>

#include "sim/core/delay_line.h"
#include "sim/core/fifo.h"
#include "sim/core/timer.h"
#include "sim/host/cpu.h"
#include "sim/nic/flow.h"
#include "sim/transport/send_gate.h"

namespace wiretwin::sim {

struct TcpSpec {
  /// On the sender's platform, and on the receiver's.
  const TcpProfile& sending;
  const TcpProfile& receiving;
  Bytes buffer;  ///< Of each socket.
  Thread& softirq;
  /// The size of each message, if they are alike, by which the meter counts.
  Bytes message{1};
  /// Whether it has carried data before, and so is past slow start.
  bool is_warm = false;
};

class TcpConnection final : Flow {
 public:
  /// The callbacks say that there may be room to write, and data to read.
  TcpConnection(const FlowEnds& ends, const TcpSpec& spec, const CongestionControlFactory& control,
                Callback on_writable, Callback on_readable);

  using Flow::line_rate;
  /// The most that the NIC cuts into segments at once.
  Bytes offload_size() const { return offload_size_; }
  Bytes room() const { return spec_.buffer - (written_ - acked_); }
  void write(Bytes size);

  Bytes readable() const { return received_ - read_; }
  void read(Bytes size);

  /// Whether nothing is under way, so that it may be destroyed.
  bool is_idle() const {
    return acked_ == written_ && read_ == written_ && is_drained() && softirq_.size() == 0 &&
           !timer_.has_events() && !merge_timer_.has_events() && !gate_.has_events();
  }

 private:
  /// Data as it was sent once. `order` counts all bytes sent before it, those sent again included.
  struct Segment {
    Bytes offset;
    Bytes size;
    Bytes order;
  };
  /// Packets that the receiving kernel has merged.
  struct Merged {
    Segment segment;
    Count packets = 0;
    Bytes marked;
    Instant sent_at;
  };

  // The sender.
  bool fetch(Offer& offer, const BurstLimit& limit) override;
  Bytes next_new_size(Bytes largest) const;
  void on_lost(const Burst& burst, Tally where) override;
  void on_control_lost() override { timer_.set_dormant(false); }
  void on_control(const PacketHeader& header) override;
  void notice_losses();
  void restart_timer();
  void on_timeout();
  void on_gate_open() { ring(); }

  // The receiver.
  void on_arrived(Burst& burst) override;
  void flush();
  void on_received(const Merged& merged);
  void acknowledge(Instant echo);

  TcpSpec spec_;
  Bytes mtu_;
  Bytes offload_size_;
  Bytes window_;
  Callback on_writable_;
  Callback on_readable_;
  SendGate gate_;
  Timer timer_;

  // Places in the stream.
  Bytes written_;
  Bytes sent_;
  Bytes acked_;
  Bytes window_end_;
  // Places in the order of sending. What lies between the first two is on its way.
  Bytes transmitted_;
  Bytes heard_of_;
  Bytes recovered_at_;
  std::map<Bytes, Segment> dropped_;  ///< By order. The sender learns of one from a later packet.
  Fifo<Segment> to_resend_;
  Bytes marks_heard_;
  Duration round_trip_{};
  Instant last_loss_;
  Count probes_ = 0;  ///< Unanswered.
  bool owes_probe_ = false;
  Instant timer_began_;
  RareWait timeout_wait_{Stage::retransmit};

  Merged merging_;
  Timer merge_timer_;
  DelayLine<Merged> softirq_;
  Bytes received_;
  std::map<Bytes, Bytes> out_of_order_;  ///< Sizes by offset.
  Bytes seen_;                           ///< In the order of sending.
  Bytes marks_seen_;
  Bytes read_;
  Bytes announced_;  ///< `read_` as of the latest acknowledgement.
};

}  // namespace wiretwin::sim
