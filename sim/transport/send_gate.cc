#include "sim/transport/send_gate.h"

#include <algorithm>

namespace wiretwin::sim {
namespace {

/// A paced sender's turn at the NIC covers at most this long, after which a new rate takes effect.
constexpr double kPacingTurnSeconds = 50e-6;
/// A sender waits for this part of its window rather than send slivers, as Linux does.
constexpr Count kWindowParts = 3;
/// So close to the line's rate, pacing changes nothing.
constexpr double kFullRate = 0.999;
/// Keeps a burst's time within the clock's range.
constexpr Rate kLeastPace = Rate::gbps(1e-6);

}  // namespace

Bytes SendGate::allow_controlled(Bytes wanted, Bytes in_flight) {
  const Instant now = world_.now();
  if (now < opens_at_) {
    timer_.set(opens_at_);
    return {};
  }
  const Bytes packet = connection_.packet_size;
  const Bytes window = std::max(control_->window(), packet);
  Bytes most = window - in_flight;
  const bool is_shut = most < std::min(wanted, std::max(window / kWindowParts, packet));
  window_wait_.set_waiting(meter_, is_shut, now);
  if (is_shut) {
    return {};
  }
  const Rate rate = control_->rate(now);
  pace_ = rate > Rate{} && rate < connection_.line_rate * kFullRate ? std::max(rate, kLeastPace)
                                                                    : Rate{};
  if (pace_ > Rate{}) {
    most = std::min(most, Bytes{nearest(pace_.in_gbps() * 1e9 / 8 * kPacingTurnSeconds)});
  }
  return wanted <= most ? wanted : std::min(wanted, packet * std::max<Count>(1, most / packet));
}

void SendGate::send(Offer& offer) {
  if (!control_) {
    return;
  }
  const Instant now = world_.now();
  const Packets& packets = offer.shape.packets;
  offer.is_ecn_capable = control_->wants_marks();
  control_->on_sent(now, packets.wire);
  if (pace_ > Rate{}) {
    const Duration time = pace_.time_for(packets.wire);
    opens_at_ = now + time;
    offer.spacing = time / packets.count;
    rate_wait_.add(meter_, {now + scaled(time, pace_ / connection_.line_rate), opens_at_});
  }
}

}  // namespace wiretwin::sim
