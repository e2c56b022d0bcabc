// Paths keep packets in order, so a packet is lost once a later one is acknowledged. That is what
// SACK and RACK (RFC 8985) find out, and the sender here is told no more.
#include "sim/transport/tcp_connection.h"

#include <algorithm>
#include <utility>

#include "model/network/wire.h"
#include "sim/nic/net_device.h"
#include "sim/transport/cubic.h"

namespace wiretwin::sim {
namespace {

/// What Linux adds to two round trips before it probes for a lost tail, and before it times out.
constexpr Duration kProbeMargin = std::chrono::milliseconds(2);
constexpr Duration kTimeoutMargin = std::chrono::milliseconds(200);
constexpr Count kMostBackoffs = 9;
/// A run must see this many cuts of the window, or timeouts, to know their mean effect.
constexpr Count kCutsToSettle = 6;
constexpr Count kRoundTripsToSettle = 200;
/// How long the receiver waits for the rest of a burst, whose end may have been lost.
constexpr Duration kLongestMerge = std::chrono::microseconds(20);
/// RFC 6298's weight of a new sample.
constexpr Count kSamplesInMean = 8;

}  // namespace

TcpConnection::TcpConnection(const FlowEnds& ends, const TcpSpec& spec,
                             const CongestionControlFactory& control, Callback on_writable,
                             Callback on_readable)
    : Flow(ends, Delivery::reliable),
      spec_(spec),
      mtu_(ends.mtu()),
      offload_size_(tcp_segment_size(mtu_) * (burst_limit().size / tcp_segment_size(mtu_))),
      // The kernel keeps half of the buffer for its own bookkeeping.
      window_(spec.buffer / 2),
      on_writable_(on_writable),
      on_readable_(on_readable),
      gate_(world(), meter(), {line_rate(), tcp_segment_size(mtu_)},
            Callback::to<&TcpConnection::on_gate_open>(this)),
      timer_(world(), Callback::to<&TcpConnection::on_timeout>(this)),
      window_end_(window_),
      merge_timer_(world(), Callback::to<&TcpConnection::flush>(this)),
      softirq_(world(), [this](const Merged& merged) { on_received(merged); }) {
  timer_.set_dormant(true);
  meter().passes(spec.softirq.gauge());
  // Without loss CUBIC's window never shrinks, but with it an earlier one was not the receiver's.
  const bool is_open = spec.is_warm && !may_lose();
  gate_.set_control(
      control ? control(gate_.connection())
              : std::make_unique<Cubic>(tcp_segment_size(mtu_),
                                        is_open ? std::optional(spec.buffer) : std::nullopt));
}

void TcpConnection::write(Bytes size) {
  written_ += size;
  if (!timer_.is_set()) {
    restart_timer();
  }
  ring();
}

Bytes TcpConnection::next_new_size(Bytes largest) const {
  const Bytes most = std::min(written_ - sent_, largest);
  const Bytes open = window_end_ - sent_;
  // Rather than fill a sliver of the window, wait for more of it.
  return open < std::min(most, window_ / 2) ? Bytes{} : std::min(most, open);
}

bool TcpConnection::fetch(Offer& offer, const BurstLimit& limit) {
  const Bytes segment = gate_.connection().packet_size;
  const Bytes largest = std::min(offload_size_, segment * limit.packets);
  const bool resends = !to_resend_.empty();
  Bytes size = resends ? std::min(to_resend_.front().size, largest) : next_new_size(largest);
  size = size > Bytes{} ? gate_.allow(size, transmitted_ - heard_of_) : size;
  if (!std::exchange(owes_probe_, false) && size == Bytes{}) {
    return false;
  }
  const Bytes offset = resends ? to_resend_.front().offset : sent_;
  offer.header = {.offset = offset,
                  .size = size,
                  .packet_size = segment,
                  .begin = transmitted_ - offset,
                  .born = world().now()};
  const Packets packets = tcp_packets(std::max(size, Bytes{1}), mtu_);
  offer.shape = {packets,
                 {.tx_descriptors = kWorkRequest * 2,
                  .tx_completions = kCompletion,
                  .rx_descriptors = kDataSegment * packets.count,
                  .rx_completions = kCompletion * packets.count}};
  gate_.send(offer);
  transmitted_ += size;
  if (!resends) {
    sent_ += size;
    return true;
  }
  meter().add_fraction(Tally::resent, size.bits() / spec_.message.bits());
  meter().add(Tally::packet_resent, packets.count);
  to_resend_.front().offset += size;
  to_resend_.front().size -= size;
  if (to_resend_.front().size == Bytes{}) {
    to_resend_.pop();
  }
  return true;
}

void TcpConnection::on_lost(const Burst& burst, Tally /*where*/) {
  timer_.set_dormant(false);
  if (const PacketHeader& header = burst.header; header.size > Bytes{}) {
    const Bytes order = header.begin + header.offset;
    dropped_[order] = {header.offset, header.size, order};
  } else {
    meter().expect_settling(kTimeoutMargin * kCutsToSettle);  // A probe, so the timeout will come.
  }
}

void TcpConnection::on_control(const PacketHeader& header) {
  const Instant now = world().now();
  const Bytes in_flight = transmitted_ - heard_of_;
  Bytes arrived = header.begin - std::exchange(heard_of_, header.begin);
  for (auto loss = dropped_.begin(); loss != dropped_.end() && loss->first < heard_of_; ++loss) {
    arrived -= loss->second.size;
  }
  notice_losses();
  if (arrived > Bytes{}) {
    const Duration sample = now - header.born;
    round_trip_ += round_trip_ == Duration{} ? sample : (sample - round_trip_) / kSamplesInMean;
    const Bytes marked = header.size - std::exchange(marks_heard_, header.size);
    if (marked > Bytes{}) {
      meter().expect_settling(round_trip_ * kRoundTripsToSettle);
    }
    gate_.control()->on_ack({.time = now,
                             .acked = arrived,
                             .marked = marked,
                             .in_flight = in_flight,
                             .round_trip = sample,
                             .is_recovering = heard_of_ <= recovered_at_});
  }
  acked_ = header.offset;
  window_end_ = header.end;
  probes_ = 0;
  restart_timer();
  ring();
  on_writable_();
}

void TcpConnection::notice_losses() {
  for (; !dropped_.empty() && dropped_.begin()->first < heard_of_;
       dropped_.erase(dropped_.begin())) {
    const Segment& lost = dropped_.begin()->second;
    if (!to_resend_.empty() && to_resend_.back().offset + to_resend_.back().size == lost.offset) {
      to_resend_.back().size += lost.size;
    } else {
      to_resend_.push(lost);
    }
    if (lost.order >= recovered_at_) {
      const Instant now = world().now();
      recovered_at_ = transmitted_;
      meter().expect_settling((now - std::exchange(last_loss_, now)) * kCutsToSettle);
      gate_.control()->on_loss(now);
    }
  }
}

void TcpConnection::restart_timer() {
  if (acked_ == written_) {
    timer_.cancel();
    return;
  }
  const Duration wait = probes_ == 0 ? 2 * round_trip_ + kProbeMargin
                                     : (2 * round_trip_ + kTimeoutMargin) *
                                           (Count{1} << std::min(probes_ - 1, kMostBackoffs));
  timer_began_ = world().now();
  timer_.set(timer_began_ + wait);
}

/// The probe's answer shows what was lost, or brings a window update that was.
void TcpConnection::on_timeout() {
  const Instant now = world().now();
  if (!dropped_.empty()) {
    timeout_wait_.add(meter(), {timer_began_, now});
    meter().expect_settling((now - timer_began_) * kCutsToSettle);
    if (probes_ > 0) {
      recovered_at_ = transmitted_;
      gate_.control()->on_timeout(now);
    }
  }
  ++probes_;
  owes_probe_ = true;
  restart_timer();
  ring();
}

/// Packets that a switch parted are merged again, as GRO does.
void TcpConnection::on_arrived(Burst& burst) {
  const PacketHeader& header = burst.header;
  const Segment segment{header.offset, header.size, header.begin + header.offset};
  const Segment& held = merging_.segment;
  const bool continues =
      segment.offset == held.offset + held.size && segment.order == held.order + held.size;
  if (merging_.packets > 0 && !continues) {
    flush();
  }
  if (merging_.packets == 0) {
    merging_ = {.segment = {segment.offset, {}, segment.order}};
  }
  merging_.segment.size += segment.size;
  merging_.packets += burst.train.size();
  merging_.marked += segment.size * burst.marked / burst.train.size();
  merging_.sent_at = header.born;
  if (burst.has_tail) {
    flush();
  } else if (may_lose()) {
    merge_timer_.set(world().now() + kLongestMerge);
  }
}

void TcpConnection::flush() {
  const TcpProfile& profile = spec_.receiving;
  const Count segments = pieces(std::max(merging_.segment.size, Bytes{1}), kLargestBurst);
  const Span work = spec_.softirq.run(profile.softirq_packet_cost * merging_.packets +
                                      profile.softirq_segment_cost * segments);
  softirq_.send(merging_, work.end);
  merging_.packets = 0;
  merge_timer_.cancel();
}

void TcpConnection::on_received(const Merged& merged) {
  const Segment& segment = merged.segment;
  seen_ = segment.order + segment.size;
  marks_seen_ += merged.marked;
  meter().add_fraction(Tally::landed, segment.size.bits() / spec_.message.bits());
  if (segment.offset == received_) {
    received_ += segment.size;
  } else if (segment.size > Bytes{}) {
    out_of_order_[segment.offset] = segment.size;
  }
  for (; !out_of_order_.empty() && out_of_order_.begin()->first == received_;
       out_of_order_.erase(out_of_order_.begin())) {
    received_ += out_of_order_.begin()->second;
  }
  acknowledge(merged.sent_at);
  on_readable_();
}

void TcpConnection::read(Bytes size) {
  read_ += size;
  // A window update of its own is only worth sending once the sender may be short of window.
  if (received_ - announced_ >= window_ / 2) {
    acknowledge(merging_.sent_at);
  }
}

void TcpConnection::acknowledge(Instant echo) {
  announced_ = read_;
  send_back({.offset = received_,
             .size = marks_seen_,
             .begin = seen_,
             .end = read_ + window_,
             .born = echo},
            kTcpAck);
}

}  // namespace wiretwin::sim
