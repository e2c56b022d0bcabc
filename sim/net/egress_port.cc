#include "sim/net/egress_port.h"

#include <algorithm>

namespace wiretwin::sim {
namespace {

constexpr Bytes kPauseFrame{84};
/// A pause ends this many packets below the threshold that began it.
constexpr Count kResumeMargin = 2;
/// A train stays whole only while it is this small a part of the room that PFC allows.
constexpr Count kTrainsPerPause = 4;

}  // namespace

EgressPort::EgressPort(World& world, BurstPool& pool, CableSpec cable)
    : world_(world),
      pool_(pool),
      rate_(cable.rate),
      picoseconds_per_byte_(8e3 / rate_.in_gbps()),
      delay_(cable.delay),
      cable_(world, cable.stage),
      pause_gauge_(world.add_gauge(Stage::pause)) {}

void EgressPort::set_rate(Rate rate) {
  is_down_ = rate == Rate{};
  rate_ = is_down_ ? rate_ : rate;
  picoseconds_per_byte_ = 8e3 / rate_.in_gbps();
}

Duration EgressPort::time_each(const Burst& burst) const {
  const Duration time{nearest(static_cast<double>(burst.wire.count()) * picoseconds_per_byte_)};
  return std::max(share_of(time, burst.train.size()), Duration{1});
}

void EgressPort::send(Burst& burst) {
  own_.push(&burst);
  serve();
}

void EgressPort::slip(Burst& packet) {
  const Instant now = world_.now();
  packet.train.reset(now);
  const Duration time = time_each(packet);
  const Duration busy = cable_.free_at() - now;
  const Instant gap = busy > Duration{} ? now + busy % packet_time_ : now;
  control_free_at_ = std::max(control_free_at_, gap) + time;
  cable_.book(now, time);
  packet.train.reset(control_free_at_);
  carry(packet, time);
}

void EgressPort::reach_switch(Burst& burst) { burst.path->hops[burst.hop].port->admit(burst); }

void EgressPort::admit(Burst& burst) {
  if (burst.train.size() == 1 || (burst.split_off == 0 && takes_whole(burst))) {
    enqueue(burst);
    return;
  }
  Burst& packet = pool_.split(burst);
  if (packet.has_tail) {
    pool_.give_back(burst);
  } else {
    world_.at(burst.train.time_of(burst.split_off), Callback::to<&reach_switch>(&burst));
  }
  enqueue(packet);
}

/// A whole train is counted in the queue before its later packets have come, which matters only
/// near a threshold.
bool EgressPort::takes_whole(const Burst& burst) const {
  if (world_.fidelity() == Fidelity::exact || burst.path->is_filling()) {
    return false;
  }
  if (source_->is_ideal()) {
    return true;
  }
  if (burst.is_ecn_capable && source_->marking_chance(queued_ + burst.wire) > 0 &&
      source_->marks()) {
    return false;
  }
  return source_->has_pfc() ? burst.wire * kTrainsPerPause <= source_->pause_limit()
                            : (queued_ + burst.wire) * 2 <= source_->queue_limit();
}

bool EgressPort::is_idle() const {
  return queue_.empty() && own_.empty() && free_at() <= world_.now() && !is_paused();
}

void EgressPort::enqueue(Burst& burst) {
  // A control packet does not wait for the rest of a train that is passing through.
  if (burst.kind == BurstKind::urgent || (burst.kind == BurstKind::control && queue_.empty() &&
                                          !is_paused() && control_free_at_ <= world_.now())) {
    slip(burst);
    return;
  }
  if (is_idle()) {
    if (const Duration each = time_each(burst); !is_held_by_nic(burst, each)) {
      transmit(burst, each);
      return;
    }
  }
  if (source_->may_drop() && burst.train.size() == 1 &&
      (queued_ >= source_->queue_limit() || !source_->has_room_for(burst.wire))) {
    drop(burst);
    return;
  }
  queue_.push(&burst);
  queued_ += burst.wire;
  peak_ = std::max(peak_, queued_);
  source_->hold(burst.wire);
  ingress_of(burst).count_in(burst);
  serve_when_free();
}

void EgressPort::drop(Burst& burst) {
  burst.path->on_dropped(burst);
  pool_.give_back(burst);
}

bool EgressPort::is_held_by_nic(const Burst& burst, Duration each) {
  if (burst.hop + 1 < burst.path->hops.size()) {
    return false;
  }
  const Instant room = burst.path->room_at(burst, each * burst.train.size() + delay_);
  if (room <= world_.now()) {
    return false;
  }
  pause_gauge_.add({world_.now(), room});
  held_until_ = room;
  return true;
}

void EgressPort::serve() {
  if (is_awake_ || is_paused()) {
    return;
  }
  // A host that forwards sends as many bytes of its own as of others, while it has both.
  const bool is_own = !own_.empty() && (own_lead_ < Bytes{} || queue_.empty());
  if (free_at() <= world_.now() && (is_own || !queue_.empty())) {
    Burst& burst = *(is_own ? own_ : queue_).front();
    if (const Duration each = time_each(burst); !is_held_by_nic(burst, each)) {
      own_lead_ =
          own_.empty() || queue_.empty() ? Bytes{} : own_lead_ + burst.wire * (is_own ? 1 : -1);
      (is_own ? own_ : queue_).pop();
      if (!is_own) {
        queued_ -= burst.wire;
        source_->release(burst.wire);
        ingress_of(burst).count_out(burst);
        mark(burst);
      }
      transmit(burst, each);
    }
  }
  serve_when_free();
}

void EgressPort::serve_when_free() {
  if (!is_awake_ && !is_paused() && !(queue_.empty() && own_.empty())) {
    is_awake_ = true;
    world_.at(std::max(free_at(), world_.now()), Callback::to<&EgressPort::on_free>(this));
  }
}

void EgressPort::on_free() {
  is_awake_ = false;
  serve();
}

void EgressPort::mark(Burst& burst) {
  if (const double chance = source_->marking_chance(queued_);
      chance > 0 && burst.is_ecn_capable && source_->marks()) {
    const auto unmarked = static_cast<double>(burst.train.size() - burst.marked);
    burst.marked += static_cast<Count>(chance * unmarked + world_.uniform());
  }
}

void EgressPort::transmit(Burst& burst, Duration each) {
  packet_time_ = each;
  carries_data_ |= burst.kind == BurstKind::data;
  if (burst.train.size() == 1) {
    burst.train.reset(std::max(burst.train.first(), world_.now()));
  } else if (burst.train.first() < world_.now()) {
    burst.train.hold_until(world_.now());
  }
  cable_.pass(burst.train, each);
  if (burst.hop == 0) {
    burst.path->on_left(burst);
  }
  carry(burst, each);
}

void EgressPort::carry(Burst& burst, Duration each) {
  if (is_down_) {
    drop(burst);
    return;
  }
  Train& train = burst.train;
  Path& path = *burst.path;
  Instant& latest = path.hops[burst.hop++].latest;
  if (burst.hop == path.hops.size()) {
    burst.delay += delay_;
    path.on_carried(burst);
    return;
  }
  // Real clocks drift. Senders in lockstep would leave a full queue's room to the same one forever.
  const Duration drift = target_->may_drop() ? scaled(each, world_.uniform()) : Duration{};
  train.delay(delay_ + drift + target_->spec().latency);
  if (train.first() <= latest) {
    train.hold_until(latest + Duration{1});
  }
  latest = train.last();
  quiet_at_ = std::max(quiet_at_, latest);
  world_.at(train.first(), Callback::to<&reach_switch>(&burst));
}

void EgressPort::count_in(const Burst& burst) {
  held_ += burst.wire;
  if (paused_from_ == Instant::max() && target_->has_pfc() && !target_->is_ideal() &&
      held_ > target_->pause_limit()) {
    paused_from_ = world_.now() + rate_.time_for(kPauseFrame) + delay_;
    pause_gauge_.set_waiting(true, world_.now());
  }
}

void EgressPort::count_out(const Burst& burst) {
  held_ -= burst.wire;
  if (paused_from_ != Instant::max() &&
      (held_ == Bytes{} ||
       held_ + burst.wire * kResumeMargin / burst.train.size() <= target_->pause_limit())) {
    paused_from_ = Instant::max();
    pause_gauge_.set_waiting(false, world_.now());
    held_until_ = std::max(held_until_, world_.now() + rate_.time_for(kPauseFrame) + delay_);
    serve_when_free();
  }
}

}  // namespace wiretwin::sim
