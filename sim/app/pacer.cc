#include "sim/app/pacer.h"

#include <algorithm>
#include <limits>

#include "sim/app/stream.h"

namespace wiretwin::sim {

Pacer::Pacer(const Stream& stream, const Leg& leg, const Sending& sending, Callback wake)
    : world_(leg.sender().world()),
      leg_(leg),
      timer_(world_, wake),
      origin_(leg.origin),
      until_(stream.until()),
      left_(leg.countdown != nullptr ? ceil_div(leg.quota - sending.queue, sending.queues)
                                     : std::numeric_limits<Count>::max()),
      has_turn_(leg.rally == nullptr || leg.is_forward) {
  const Cell& cell = stream.inputs().reading(&Cell::burst_time, &Cell::burst_period).cell;
  const bool is_port = leg.sender().is_only_port();
  has_pulses_ = is_port && cell.has_bursts();
  if (has_turn_) {
    rate_ = sending_rate(cell, stream.target_each(), sending.line, leg.sharing,
                         leg.ends.from.device().card().spec().layer) /
            static_cast<double>(sending.queues);
  }
  if (rate_ > Rate{}) {
    gauge_ = &leg.meter().add_gauge(Stage::pacer);
    timetable_.emplace(rate_, stream.message_size(), sending.batch, bursts_of(cell),
                       is_port ? Timetable::Remainder::sent_late : Timetable::Remainder::forfeited);
  }
  if (timetable_ && leg.countdown != nullptr && !is_port && !cell.has_bursts()) {
    // A batch is due with its first message, so a transfer would end one batch too soon.
    origin_ += rate_.time_for(stream.message_size() * ((left_ - 1) % sending.batch + 1));
  }
  const Rate target = stream.target_each() / static_cast<double>(sending.queues);
  if (timetable_ && (is_port || target > Rate{}) && leg.countdown == nullptr && leg.is_forward) {
    leg.meter().add_sender({.mean = (target > Rate{} ? target : rate_) * duty_of(cell),
                            .burst_period = cell.burst_period,
                            .can_wait = !is_port && !cell.has_bursts()});
  }
  if (leg.rally != nullptr) {
    leg.rally->join(*this, leg.is_forward);
  }
  is_free_ = !timetable_ && !is_port && leg.rally == nullptr && leg.countdown == nullptr &&
             until_ == Instant::max();
}

Count Pacer::take_limited(Count wanted) {
  const Instant now = world_.now();
  left_ = now < until_ ? left_ : 0;
  Count granted = std::min(wanted, left_);
  if (leg_.rally != nullptr) {
    turn_wait_.set_waiting(leg_.meter(), granted > 0 && !has_turn_ && leg_.is_forward, now);
    granted = std::min<Count>(granted, has_turn_ ? 1 : 0);
  }
  born_ = now;
  if (timetable_) {
    const Count due = timetable_->due(now - origin_);
    const bool is_early = granted > 0 && due == 0;
    gauge_->set_waiting(is_early, now);
    if (is_early) {
      timer_.set(origin_ + timetable_->next());
      return 0;
    }
    granted = std::min(granted, due);
    born_ = has_pulses_ ? std::min(now, origin_ + timetable_->time_of_next()) : now;
    timetable_->take(granted);
  }
  left_ -= granted;
  if (leg_.rally != nullptr && granted > 0) {
    has_turn_ = false;
    if (leg_.is_forward) {
      leg_.rally->on_ping();
    }
  }
  return granted;
}

void Pacer::give_turn() {
  has_turn_ = true;
  // An event, since the program that hears of a message may be the one that answers it.
  timer_.set(world_.now());
}

Rally::Rally(World& world, Meter& meter)
    : world_(world), meter_(meter), timer_(world, Callback::to<&Rally::ping_again>(this)) {}

void Rally::on_delivered(bool is_forward) {
  if (is_forward && pong_ != nullptr) {
    pong_->give_turn();
    return;
  }
  meter_.record_latency((world_.now() - began_) / (pong_ != nullptr ? 2 : 1), 1);
  ping_again();
}

}  // namespace wiretwin::sim
