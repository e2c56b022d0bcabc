#include "sim/fabric/connection.h"

#include <algorithm>

namespace wiretwin::sim::fabric {
namespace {

/// The weight of each gap between packets in their mean.
constexpr double kGapWeight = 1.0 / 512;
/// A receiver acknowledges at least this often within the ack timeout, if packets come.
constexpr Count kAcksPerTimeout = 4;

/// `count` times `time`, but no more than `most`.
Duration times(Duration time, Count count, Duration most) {
  return time > most / count ? most : time * count;
}

}  // namespace

Connection::Connection(World& world, const Setup& setup, const Stream& stream, Path path,
                       Histogram& latencies)
    : world_(world),
      stream_(stream),
      platform_(setup.platform),
      path_(std::move(path)),
      route_(path_.links),
      latencies_(latencies),
      end_(setup.cell.duration),
      host_latency_(platform_.pcie.read_latency + platform_.nic.latency +
                    platform_.pcie.write_latency),
      consume_time_(slowest(path_.receiver->side->connection)),
      // A reliable receiver holds its sender back, by its window or by refusing messages.
      pace_(std::max(slowest(path_.sender->side->connection),
                     stream.is_reliable ? consume_time_ : Duration{})),
      send_queue_time_(times(pace_, stream.send_queue, setup.cell.duration)),
      dcqcn_(platform_.dcqcn, route_.front()->rate()),
      due_(Duration{world.random()() % static_cast<std::uint64_t>(pace_.count())}),
      ready_at_(due_) {
  route_.push_back(nullptr);
  wake_at(due_);
}

void Connection::wake() { route_.front()->offer(*this); }

void Connection::wake_at(Instant time) { world_.at(time, Callback::to<&Connection::wake>(this)); }

void Connection::on_timer() {
  has_timer_ = false;
  if (std::exchange(is_blocked_, false)) {
    wake();
  }
}

void Connection::hear_feedback() {
  const Instant now = world_.now();
  while (!notifications_.empty() && notifications_.front() <= now) {
    dcqcn_.notify(notifications_.pop());
  }
  while (!feedback_.empty() && feedback_.front().arrives <= now) {
    const Feedback feedback = feedback_.pop();
    if (feedback.is_nak || feedback.expected > acked_) {
      acked_ = feedback.expected;
      next_ = feedback.is_nak ? acked_ : std::max(next_, acked_);
      progress_at_ = feedback.arrives;
    }
  }
  if (stream_.may_time_out && next_ > acked_ && now >= progress_at_ + platform_.nic.ack_timeout) {
    if (next_ - acked_ >= stream_.window) {
      counts_.add_time(Counted::stalled, now - sent_at_);
    }
    next_ = acked_;
  }
}

bool Connection::is_ready_by(Instant time) {
  if (stream_.is_reliable) {
    hear_feedback();
  }
  if (!stream_.is_reliable || next_ - acked_ < stream_.window) {
    const Instant ready = next_ < highest_ ? ready_at_ : std::max(ready_at_, due_);
    if (ready > time) {
      wake_at(ready);
    }
    return ready <= time;
  }
  if (!feedback_.empty()) {
    wake_at(feedback_.front().arrives);
    return false;
  }
  is_blocked_ = true;
  if (stream_.may_time_out && !std::exchange(has_timer_, true)) {
    world_.at(progress_at_ + platform_.nic.ack_timeout, Callback::to<&Connection::on_timer>(this));
  }
  return false;
}

/// Returns when the application handed the packet over. A send queue may hold seconds of data, more
/// than a run to steady state sees, so the wait in it follows from its length and rate.
Instant Connection::take_from_application() {
  const Instant now = world_.now();
  due_ = std::max(due_, now - send_queue_time_);
  const Count room = stream_.send_queue - (stream_.is_reliable ? next_ - acked_ : 0);
  const double queued = std::clamp(ratio(now - due_, pace_), 0.0, static_cast<double>(room));
  if (next_ == highest_) {
    const auto gap = static_cast<double>((now - std::exchange(first_sent_at_, now)).count());
    mean_gap_ += (gap - mean_gap_) * std::max(kGapWeight, 1 / static_cast<double>(++highest_));
    due_ += pace_;
  }
  const auto longest = static_cast<double>(end_.time_since_epoch().count());
  return now - Duration{nearest(std::min(queued * mean_gap_, longest))};
}

Packet Connection::send() {
  const Instant now = world_.now();
  ++counts_[Counted::sent];
  counts_[Counted::resent] += next_ < highest_ ? 1 : 0;
  if (next_ == acked_) {
    progress_at_ = now;
  }
  sent_at_ = now;
  const Instant born = take_from_application();

  // The NIC fetches ahead, as far as its buffer allows.
  RailQueue& rail = *path_.sender;
  ready_at_ = rail.server.book(now - rail.buffer_time, rail.packet_time).end;
  if (dcqcn_.was_notified()) {
    const FabricLink& link = *route_.front();
    dcqcn_.on_sent(now, stream_.wire / stream_.group);
    const Instant allowed = now + scaled(link.packet_time(), link.rate() / dcqcn_.rate());
    const Instant otherwise = std::max({ready_at_, due_, now + link.packet_time()});
    counts_.add_time(Counted::throttled, std::max(allowed - otherwise, Duration{}));
    ready_at_ = std::max(ready_at_, allowed);
  }
  return {.connection = this, .hop = route_.data(), .sequence = next_++, .born = born, .sent = now};
}

void Connection::receive(const Packet& packet, Duration flight) {
  const Instant now = world_.now();
  if (packet.is_marked && now >= may_notify_at_) {
    may_notify_at_ = now + platform_.dcqcn.notify_interval;
    notifications_.push(now + flight + path_.ack_delay);
  }
  RailQueue& rail = *path_.receiver;
  const bool pauses = stream_.is_lossless && (stream_.is_reliable || platform_.nic.pause_frames);
  if (!pauses && rail.server.free_at() - now > rail.buffer_time) {
    count(Counted::dropped_at_nic);
    return;
  }
  const Instant landed = rail.server.book(now, rail.packet_time).end + flight;
  if (pauses) {
    packet.link().hold_until(rail.server.free_at() - rail.buffer_time);
  }
  if (landed > end_) {
    ++late_;
  } else if (stream_.is_reliable) {
    receive_in_order(packet, landed);
  } else {
    receive_datagram(packet, landed);
  }
}

void Connection::receive_in_order(const Packet& packet, Instant landed) {
  if (packet.sequence != expected_) {
    count(Counted::discarded);
    // A gap gets one NAK. If what fills it is lost too, only the timeout helps.
    if (packet.sequence < expected_) {
      acknowledge(landed, false);
    } else if (!std::exchange(has_sent_nak_, true)) {
      acknowledge(landed, true);
    }
    return;
  }
  has_sent_nak_ = false;
  ++expected_;
  deliver(packet, landed, 1);
  if (++unacknowledged_ >= stream_.ack_interval ||
      landed - acked_at_ > platform_.nic.ack_timeout / kAcksPerTimeout) {
    unacknowledged_ = 0;
    acked_at_ = landed;
    acknowledge(landed, false);
  }
}

void Connection::receive_datagram(const Packet& packet, Instant landed) {
  if (std::exchange(expected_, packet.sequence + 1) != packet.sequence) {
    counts_[Counted::discarded] += static_cast<double>(std::exchange(fragments_, 0));
  }
  if (stream_.group > 1 && packet.sequence % stream_.group != fragments_) {
    count(Counted::discarded);
    return;
  }
  if (++fragments_ < stream_.group) {
    return;
  }
  fragments_ = 0;
  const Duration each = consume_time_ * stream_.group;
  const Instant consumed = std::max(consumed_at_, landed) + each;
  if (ratio(consumed_at_ - landed, each) > static_cast<double>(stream_.receive_queue)) {
    counts_[Counted::dropped_at_host] += static_cast<double>(stream_.group);
  } else if (consumed > end_) {
    consumed_at_ = consumed;
    late_ += stream_.group;
  } else {
    deliver(packet, consumed, stream_.group);
  }
}

void Connection::deliver(const Packet& packet, Instant time, Count packets) {
  consumed_at_ = time;
  latencies_.add(time - packet.born + host_latency_, packets);
  counts_[Counted::delivered] += static_cast<double>(packets);
  counts_.add_time(Counted::transit, (time - packet.sent) * packets);
}

/// Control packets have a priority of their own, so they neither queue nor are lost.
void Connection::acknowledge(Instant time, bool is_nak) {
  for (FabricLink* const link : path_.ack_links) {
    link->charge(link->rate().time_for(stream_.ack));
  }
  feedback_.push({time + path_.ack_delay, expected_, is_nak});
  if (std::exchange(is_blocked_, false)) {
    wake_at(time + path_.ack_delay);
  }
}

}  // namespace wiretwin::sim::fabric
