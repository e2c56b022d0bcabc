#include "sim/fabric/link.h"

#include <algorithm>

#include "sim/fabric/connection.h"

namespace wiretwin::sim::fabric {
namespace {

constexpr Bytes kPauseFrame{84};
/// A pause ends this many packets below the threshold that began it.
constexpr Count kResumeMargin = 2;

double uniform(World& world) { return static_cast<double>(world.random()() >> 11) * 0x1p-53; }

}  // namespace

FabricLink::FabricLink(World& world, const Stream& stream, Rate rate, Switch& source,
                       Switch& target)
    : world_(world),
      stream_(stream),
      rate_(rate),
      packet_time_(stream.time_on(rate)),
      pause_delay_(rate.time_for(kPauseFrame) + target.spec.cable_delay),
      source_(source),
      target_(target) {}

Counts FabricLink::counts() const {
  Counts counts = counts_;
  if (paused_from_) {
    counts.add_time(Counted::paused, world_.now() - std::min(*paused_from_, world_.now()));
  }
  return counts;
}

void FabricLink::offer(Connection& connection) {
  senders_.push(&connection);
  serve();
}

void FabricLink::hold_until(Instant time) {
  if (time > free_at_) {
    counts_.add_time(Counted::paused, time - free_at_);
    free_at_ = time;
  }
}

void FabricLink::charge(Duration time) {
  if (free_at_ >= world_.now()) {
    owed_ += time;
  }
}

void FabricLink::serve() {
  if (is_awake_ || (paused_from_ && *paused_from_ <= world_.now())) {
    return;
  }
  if (free_at_ <= world_.now()) {
    // A host that forwards takes turns between its own packets and others'.
    const bool sent_own = (is_hosts_turn_ || queue_.empty()) && send_own();
    is_hosts_turn_ = !sent_own;
    if (!sent_own && !queue_.empty()) {
      Packet packet = queue_.pop();
      if (stream_.uses_dcqcn && !packet.is_marked && should_mark()) {
        packet.is_marked = true;
        packet.connection->count(Counted::marked);
      }
      ++source_.free;
      (*(packet.hop - 1))->release();
      transmit(packet);
    }
  }
  serve_when_free();
}

void FabricLink::serve_when_free() {
  if (!is_awake_ && (!queue_.empty() || !senders_.empty())) {
    is_awake_ = true;
    world_.at(free_at_, Callback::to<&FabricLink::on_free>(this));
  }
}

void FabricLink::on_free() {
  is_awake_ = false;
  serve();
}

bool FabricLink::send_own() {
  while (!senders_.empty()) {
    Connection& connection = *senders_.pop();
    if (connection.is_ready_by(world_.now())) {
      transmit(connection.send());
      if (connection.is_ready_by(free_at_)) {
        senders_.push(&connection);
      }
      return true;
    }
  }
  return false;
}

void FabricLink::transmit(const Packet& packet) {
  const Duration busy = packet_time_ + std::exchange(owed_, {});
  free_at_ = world_.now() + busy;
  counts_.add_time(Counted::busy, busy);
  const Duration flight = packet_time_ + target_.spec.cable_delay;
  if (*(packet.hop + 1) == nullptr) {
    packet.connection->receive(packet, flight);
    return;
  }
  // Real clocks drift. Senders in lockstep would leave a full queue's room to the same one forever.
  const Duration drift = stream_.is_lossless ? Duration{} : scaled(packet_time_, uniform(world_));
  const Instant arrival = world_.now() + flight + drift + target_.spec.latency;
  if (wire_.empty()) {
    world_.at(arrival, Callback::to<&FabricLink::on_arrival>(this));
  }
  wire_.push({arrival, packet});
}

void FabricLink::on_arrival() {
  Packet packet = wire_.pop().second;
  if (!wire_.empty()) {
    world_.at(wire_.front().first, Callback::to<&FabricLink::on_arrival>(this));
  }
  ++packet.hop;
  packet.link().enqueue(packet);
}

void FabricLink::enqueue(const Packet& packet) {
  const double allowed = source_.free < 1 ? 0 : source_.spec.queue_share * source_.free;
  if (!stream_.is_lossless && static_cast<double>(queue_.size()) >= allowed) {
    packet.connection->count(Counted::dropped_at_switch);
    return;
  }
  queue_.push(packet);
  --source_.free;
  (*(packet.hop - 1))->hold();
  serve();
}

bool FabricLink::should_mark() {
  const auto queued = static_cast<double>(queue_.size());
  return queued > source_.ecn_min &&
         (queued > source_.ecn_max ||
          uniform(world_) * (source_.ecn_max - source_.ecn_min) <
              source_.spec.ecn_probability * (queued - source_.ecn_min));
}

void FabricLink::hold() {
  ++held_;
  if (stream_.is_lossless && !paused_from_ &&
      static_cast<double>(held_) > target_.spec.pause_share * target_.free) {
    paused_from_ = world_.now() + pause_delay_;
    ++counts_[Counted::pauses];
  }
}

void FabricLink::release() {
  --held_;
  if (paused_from_ && (held_ == 0 || static_cast<double>(held_ + kResumeMargin) <=
                                         target_.spec.pause_share * target_.free)) {
    const Instant resumed = world_.now() + pause_delay_;
    counts_.add_time(Counted::paused, resumed - *paused_from_);
    paused_from_.reset();
    free_at_ = std::max(free_at_, resumed);
    serve_when_free();
  }
}

}  // namespace wiretwin::sim::fabric
