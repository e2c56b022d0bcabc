#include "sim/transport/queue_pair.h"

#include <algorithm>
#include <utility>

#include "model/network/wire.h"
#include "sim/nic/net_device.h"
#include "sim/transport/dcqcn.h"

namespace wiretwin::sim {
namespace {

/// A sender asks for an acknowledgement at least this often within the ack timeout.
constexpr Count kAcksPerTimeout = 4;
/// Once packets are lost, a run must see a few timeouts to know what they cost.
constexpr Count kTimeoutsToSettle = 3;
constexpr Bytes kCongestionNotification{98};
/// A ConnectX puts a message this short into the completion itself.
constexpr Bytes kDataInCompletion{32};

/// The share of its message that these packets hold.
double message_share(const PacketHeader& header) {
  return header.size.bits() / (header.end - header.begin).bits();
}

}  // namespace

QueuePair::QueuePair(const FlowEnds& ends, const QueuePairSpec& spec,
                     const CongestionControlFactory& control, Listener& listener)
    : Flow(ends, Delivery::reliable),
      spec_(spec),
      listener_(listener),
      nic_(sender().card().spec()),
      mtu_(ends.mtu()),
      turn_size_(nearest(sender().card().pcie().usable_rate().in_gbps() * 1e9 / 8 *
                         to_seconds(nic_.turn_time))),
      gate_(world(), meter(), {line_rate(), rdma_mtu(mtu_, nic_.layer)},
            Callback::to<&QueuePair::on_gate_open>(this)),
      timer_(world(), Callback::to<&QueuePair::on_timeout>(this)),
      timeout_(std::min(nic_.first_timeout, nic_.ack_timeout)),
      has_own_control_(control != nullptr),
      receives_(spec.receives) {
  timer_.set_dormant(true);
  if (control) {
    gate_.set_control(control(gate_.connection()));
  }
}

void QueuePair::post(Bytes size, Count messages) {
  const NicCard& card = (is_read() ? receiver() : sender()).card();
  const Instant heard_at = world().now() + card.pcie_spec().doorbell_latency;
  const bool is_inline = !is_read() && size <= spec_.inline_size;
  const bool is_idle = is_read() ? requests_.empty() : next_ == posted_ && fetched_at() <= heard_at;
  const bool comes_with_doorbell =
      messages == 1 && is_idle &&
      request_size(spec_.op, is_inline ? size : Bytes{}) <= card.spec().blueflame;
  for (Count i = 0; i < messages; ++i) {
    requests_.push({posted_ += size, heard_at,
                    comes_with_doorbell ? Duration{} : card.pcie_spec().read_latency, is_inline});
  }
  if (is_read()) {
    request_reads();
  } else {
    sendable_ = posted_;
    ring();
  }
}

void QueuePair::post_receives(Count receives) {
  // Arrivals are judged once in memory, but the NIC needed the receive before it wrote them.
  const PcieSpec& pcie = receiver().card().pcie_spec();
  reposts_.push({world().now() + pcie.read_latency + pcie.write_latency, receives});
}

BurstShape QueuePair::shape_of(const PacketHeader& header) const {
  const bool is_first = header.offset == header.begin;
  const bool is_last = header.offset + header.size == header.end;
  const bool is_silent = !is_read() && spec_.receives == 0;
  const Bytes rx_descriptor = is_read() ? kWorkRequest : kDataSegment;
  // The messages of one completion share its bytes.
  const Bytes completion = spec_.signal_every == 1 ? kCompletion : kCompletion / spec_.signal_every;
  const Bytes rx_completion = is_read() ? completion : kCompletion;
  return {roce_packets(header.end - header.begin, header.offset - header.begin, header.size, mtu_,
                       spec_.op, nic_.layer),
          {.tx_descriptors = is_first && !is_read() ? kWorkRequest : Bytes{},
           .tx_completions = is_last && !is_read() ? completion : Bytes{},
           .rx_descriptors = is_first && !is_silent ? rx_descriptor : Bytes{},
           .rx_completions = is_last && !is_silent ? rx_completion : Bytes{}},
          spec_.has_cold_buffers};
}

void QueuePair::set_times(Offer& offer, const WorkRequest& request) {
  const PacketHeader& header = offer.header;
  offer.is_inline = request.is_inline;
  // A read's request has come over the wire.
  const WorkRequest served = is_read() ? WorkRequest{.heard_at = read_heard_at_} : request;
  offer.known_at = served.is_inline
                       ? served.known_at()
                       : turns_.time_to_ask(served, header.size, fetched_at(), turn_size_);
  if (spec_.receives > 0 && header.offset + header.size == header.end &&
      header.end - header.begin > kDataInCompletion) {
    offer.completion_time = receiver().card().spec().completion_time;
  }
}

bool QueuePair::fetch(Offer& offer, const BurstLimit& limit) {
  if (even_rate_ && next_ >= sendable_) {
    listener_.on_starved();
  }
  if (is_stalled_ || next_ >= sendable_) {
    return false;
  }
  const Instant now = world().now();
  const Bytes packet = gate_.connection().packet_size;
  const WorkRequest& request = requests_[sending_];
  const Bytes end = request.end;
  const Bytes largest = std::min(limit.size, packet * limit.packets);
  // Nobody acknowledges a read's answer, so no window holds it.
  const Bytes in_flight = is_read() ? Bytes{} : next_ - acked_;
  const Bytes room = restart_window_ ? packet * ((*restart_window_ - in_flight) / packet) : largest;
  const Bytes size =
      room > Bytes{} ? gate_.allow(std::min({end - next_, largest, room}), in_flight) : Bytes{};
  if (size == Bytes{}) {
    return false;
  }
  offer.header = {.offset = next_,
                  .size = size,
                  .packet_size = packet,
                  .begin = sending_ > 0 ? requests_[sending_ - 1].end : oldest_begin_,
                  .end = end,
                  .born = now};
  offer.shape = shape_of(offer.header);
  offer.is_ecn_capable = true;
  set_times(offer, request);
  gate_.send(offer);
  if (const Rate even = even_rate_.value_or(Rate{}); even > Rate{}) {
    offer.spacing = std::max(offer.spacing, even.time_for(size));
  }
  if (next_ < resend_until_) {
    meter().add_fraction(Tally::resent, message_share(offer.header));
    meter().add(Tally::packet_resent, offer.shape.packets.count);
  }
  next_ += size;
  sending_ += next_ == end ? 1 : 0;
  sent_at_ = now;

  const bool fills_window =
      (restart_window_ && (in_flight + size) * 2 >= *restart_window_) ||
      (gate_.control() != nullptr && (in_flight + size) * 2 >= gate_.control()->window());
  if (next_ == end || next_ - asked_ >= (even_rate_ ? kLargestBurst : largest) || fills_window ||
      (now - asked_at_) * kAcksPerTimeout > timeout_) {
    offer.header.tag = 1;
    asked_ = next_;
    asked_at_ = now;
  }
  if (!timer_.is_set() && !is_read()) {
    restart_timer(true);
  }
  return true;
}

void QueuePair::restart_timer(bool awaits_answer) {
  if (awaits_answer) {
    timer_.set(world().now() + timeout_);
  } else {
    timer_.cancel();
  }
}

void QueuePair::on_control(const PacketHeader& header) {
  switch (static_cast<Reply>(header.tag)) {
    case Reply::ack:
      on_ack(header);
      break;
    case Reply::nak:
      on_ack(header);
      go_back_after_loss();
      if (gate_.control() != nullptr) {
        gate_.control()->on_loss(world().now());
      }
      break;
    case Reply::not_ready:
      on_ack(header);
      go_back();
      if (!std::exchange(is_stalled_, true)) {
        has_stalled_ = true;
        meter().add(Tally::rnr_stall, 1);
        rnr_wait_.add(meter(), {world().now(), world().now() + spec_.rnr_timer});
        world().after(spec_.rnr_timer, Callback::to<&QueuePair::on_stall_over>(this));
      }
      break;
    case Reply::read_request:
      read_heard_at_ = world().now();
      break;
    case Reply::congestion:
      on_congestion();
      return;
  }
  sendable_ = std::max(sendable_, header.end);
  if (next_ < sendable_) {
    ring();
  }
}

void QueuePair::on_ack(const PacketHeader& header) {
  if (header.offset <= acked_) {
    return;
  }
  if (gate_.control() != nullptr) {
    const Instant now = world().now();
    gate_.control()->on_ack({.time = now,
                             .acked = header.offset - acked_,
                             .marked = header.size - std::exchange(marks_heard_, header.size),
                             .in_flight = next_ - acked_,
                             .round_trip = now - header.born,
                             .is_recovering = header.offset <= resend_until_});
  }
  complete_up_to(header.offset);
  restart_timer(next_ > acked_);
}

/// Until the first notification DCQCN stays at the line's rate, so it is made only then.
void QueuePair::on_congestion() {
  if (gate_.control() == nullptr) {
    auto dcqcn = std::make_unique<Dcqcn>(sender().host().inputs()[&Platform::dcqcn], line_rate());
    meter().expect_settling(dcqcn->settling_time());
    gate_.set_control(std::move(dcqcn));
  }
  gate_.control()->on_notification(world().now());
}

void QueuePair::complete_up_to(Bytes position) {
  if (restart_window_) {
    *restart_window_ += position - acked_;
  }
  acked_ = position;
  timeout_ = std::min(nic_.first_timeout, nic_.ack_timeout);
  next_ = std::max(next_, position);
  Count complete = 0;
  for (; !requests_.empty() && requests_.front().end <= position; ++complete) {
    oldest_begin_ = requests_.pop().end;
  }
  sending_ = std::max<Count>(sending_ - complete, 0);
  reads_requested_ -= is_read() ? complete : 0;
  for (; complete > 0; --complete) {
    listener_.on_completion(VerbsSide::initiator);
  }
}

void QueuePair::go_back() {
  next_ = asked_ = acked_;
  sending_ = 0;
  if (!is_read()) {
    timer_.cancel();
    timer_.set_dormant(true);
  }
}

void QueuePair::go_back_after_loss() {
  resend_until_ = std::max(resend_until_, next_);
  go_back();
  if (nic_.slow_restart && !has_own_control_ && !is_read()) {
    restart_window_ = gate_.connection().packet_size;
  }
}

void QueuePair::on_timeout() {
  const Instant now = world().now();
  timeout_ = std::min(2 * timeout_, nic_.ack_timeout);
  meter().expect_settling(nic_.ack_timeout * kTimeoutsToSettle);
  timeout_wait_.add(meter(), {std::exchange(sent_at_, now), now});
  if (is_read()) {
    reply(Reply::nak);
    restart_timer(true);
    return;
  }
  go_back_after_loss();
  if (gate_.control() != nullptr) {
    gate_.control()->on_timeout(now);
  }
  ring();
}

void QueuePair::on_stall_over() {
  is_stalled_ = false;
  ring();
}

void QueuePair::on_lost(const Burst& /*burst*/, Tally /*where*/) {
  timer_.set_dormant(false);
  meter().expect_settling(nic_.ack_timeout * kTimeoutsToSettle);
}

bool QueuePair::wants(const PacketHeader& header) {
  if (header.offset > taken_in_) {
    return false;
  }
  taken_in_ = std::max(taken_in_, header.offset + header.size);
  return true;
}

void QueuePair::on_marked() {
  if (world().now() >= may_notify_at_) {
    may_notify_at_ = world().now() + receiver().host().inputs()[&Platform::dcqcn].notify_interval;
    send_back({.tag = static_cast<Count>(Reply::congestion)}, kCongestionNotification,
              BurstKind::urgent);
  }
}

void QueuePair::on_arrived(Burst& burst) {
  const PacketHeader& header = burst.header;
  if (header.offset > expected_ || header.offset + header.size <= expected_) {
    on_out_of_order(burst);
    return;
  }
  is_refusing_ = expected_ == header.begin && spec_.receives > 0 && !take_receive();
  has_sent_nak_ = is_refusing_;
  if (is_refusing_) {
    meter().add_fraction(Tally::refused, message_share(header));
    reply(Reply::not_ready, header.born);
    return;
  }
  // What is sent again may be cut into other bursts, and so begin with packets that came before.
  const Bytes fresh = header.offset + header.size - expected_;
  meter().add_fraction(Tally::landed, fresh.bits() / (header.end - header.begin).bits());
  expected_ += fresh;
  if (burst.marked > 0) {
    marks_seen_ += fresh * burst.marked / burst.train.size();
  }
  if (is_read()) {
    complete_up_to(expected_);
    request_reads();
    restart_timer(reads_requested_ > 0);
    return;
  }
  if (header.tag != 0 && burst.has_tail) {
    reply(Reply::ack, header.born);
  }
  if (expected_ == header.end && spec_.receives > 0) {
    listener_.on_completion(VerbsSide::responder);
  } else if (expected_ == header.end) {
    listener_.on_written();
  }
}

void QueuePair::on_out_of_order(const Burst& burst) {
  const PacketHeader& header = burst.header;
  meter().add_fraction(is_refusing_ ? Tally::refused : Tally::discarded, message_share(header));
  // A gap gets one NAK. If what fills it is lost too, only the timeout helps.
  if (header.offset > expected_ && !std::exchange(has_sent_nak_, true)) {
    reply(Reply::nak, header.born);
  } else if (header.offset < expected_ && header.tag != 0 && burst.has_tail && !is_read()) {
    reply(Reply::ack, header.born);
  }
}

bool QueuePair::take_receive() {
  while (!reposts_.empty() && reposts_.front().usable_at <= world().now()) {
    receives_ += reposts_.pop().receives;
  }
  if (receives_ == 0) {
    return false;
  }
  meter().note_ring(spec_.receives - --receives_);
  return true;
}

/// A reader's every packet says how far it has asked, so that a later one makes up for a lost one.
void QueuePair::reply(Reply reply, Instant echo, Duration delay) {
  const PacketHeader header{
      .offset = expected_,
      .size = marks_seen_,
      .end = reads_requested_ > 0 ? requests_[reads_requested_ - 1].end : Bytes{},
      .tag = static_cast<Count>(reply),
      .born = echo};
  // The program hears of an acknowledgement when the NIC has written its completion.
  send_back(header, rdma_control_packet(is_read() ? kRoceReadRequest : kRoceAck, nic_.layer),
            BurstKind::control, is_read() ? delay : sender().card().pcie_spec().write_latency);
}

void QueuePair::request_reads() {
  const Count allowed = std::min(requests_.size(), receiver().card().spec().outstanding_reads);
  while (reads_requested_ < allowed) {
    const Instant known_at = requests_[reads_requested_++].known_at();
    reply(Reply::read_request, {}, std::max(known_at - world().now(), Duration{}));
  }
  read_wait_.set_waiting(meter(), reads_requested_ < requests_.size(), world().now());
  if (!timer_.is_set()) {
    restart_timer(reads_requested_ > 0);
  }
}

}  // namespace wiretwin::sim
