#include "model/scenario/timing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/base/draws.h"
#include "model/network/wire.h"
#include "model/scenario/setup.h"

namespace wiretwin {
namespace {

/// Beyond the longest run, and within the clock's range.
constexpr double kNeverPs = 1e18;

/// Returns whether the cell has it.
bool check_recurring(const Cell& cell, const std::string& thing, Recurring recurring) {
  const std::string length = thing + "_us";
  const std::string period = thing + "_period_us";
  const bool has_length = has_setting(cell, length);
  if (has_length != has_setting(cell, period)) {
    throw SettingError(has_length ? length : period,
                       fmt::format("it needs {} too", has_length ? period : length));
  }
  if (recurring.length > recurring.period) {
    throw SettingError(length, fmt::format("{} is longer than {}, {}; shorten it",
                                           to_microseconds(recurring.length), period,
                                           to_microseconds(recurring.period)));
  }
  return has_length;
}

void complete_ping_pong(Cell& cell) {
  for (const auto& [conflicts, setting] : {std::pair{cell.has_bursts(), "burst_us"},
                                           {cell.has_workload(), "workload"},
                                           {cell.tx_queues > 1, "tx_queues"},
                                           {cell.rx_queues > 1, "rx_queues"}}) {
    if (conflicts) {
      throw SettingError(setting,
                         "ping-pong only answers one message at a time; leave this setting out");
    }
  }
  assign(cell, "batch", 1);
}

}  // namespace

void complete_timing(Cell& cell) {
  if (check_recurring(cell, "burst", bursts_of(cell))) {
    default_to(cell, "burst_phase", BurstPhase::together);
  }
  if (check_recurring(cell, "stall", stalls_of(cell)) && cell.stall_time == cell.stall_period) {
    throw SettingError("stall_us",
                       "it fills stall_period_us, so the receiver would never run; shorten it");
  }
  if (cell.is_ping_pong() && !cell.is_collective() && !cell.has_traffic_file()) {
    complete_ping_pong(cell);
  }
}

Duration burst_offset(const Cell& cell, Count sender, Count senders, std::uint64_t seed) {
  switch (cell.burst_phase) {
    case BurstPhase::staggered:
      return cell.burst_period / senders * sender;
    case BurstPhase::random:
      return scaled(cell.burst_period,
                    Draws(Draws(seed).next() + static_cast<std::uint64_t>(sender)).uniform());
    case BurstPhase::together:
      break;
  }
  return {};
}

double duty_of(const Cell& cell) {
  return cell.has_bursts() ? ratio(cell.burst_time, cell.burst_period) : 1;
}

Rate sending_rate(const Cell& cell, Rate target, Rate cable, Count sharing, LinkLayer layer) {
  if (!cell.has_bursts()) {
    return target;
  }
  const Rate share = carried_by(cable, cell, layer) / static_cast<double>(sharing);
  return target > Rate{} ? std::min(target, share) : share;
}

Timetable::Timetable(Rate rate, Bytes message, Count batch, Recurring bursts, Remainder remainder)
    : message_ps_(message.bits() * 1e3 / rate.in_gbps()),
      batch_ps_((message * batch).bits() * 1e3 / rate.in_gbps()),
      batch_(batch),
      bursts_(bursts),
      remainder_(remainder) {}

/// A burst seldom holds a whole number of messages, so what is left over counts towards the next.
Count Timetable::first_of(Count burst) const {
  const double sent_for = static_cast<double>(burst) * static_cast<double>(bursts_.length.count());
  return static_cast<Count>(std::ceil(sent_for / message_ps_ * (1 - 1e-14)));
}

void Timetable::advance(Duration time) {
  if (time < Duration{}) {
    return;
  }
  const Duration into = bursts_.happens() ? time % bursts_.period : time;
  // The next batch's time is rounded to the clock's, by which it must be due.
  const Count batches =
      static_cast<Count>((static_cast<double>(into.count()) + 0.5) / batch_ps_) + 1;
  next_ = std::max(into + Duration{1},
                   Duration{nearest(std::min(static_cast<double>(batches) * batch_ps_, kNeverPs))});
  end_ = batches * batch_;
  if (!bursts_.happens()) {
    return;
  }
  burst_ = time / bursts_.period;
  const Count first = first_of(burst_);
  burst_end_ = first_of(burst_ + 1);
  const bool is_over = into >= bursts_.length;
  end_ = is_over ? burst_end_ : std::min(burst_end_, first + end_);
  next_ = time - into + (end_ == burst_end_ ? bursts_.period : std::min(next_, bursts_.length));
  const bool forfeits = is_over && remainder_ == Remainder::forfeited && !had_caught_up_;
  taken_ = std::max({taken_, first, forfeits ? burst_end_ - batch_ : 0});
  had_caught_up_ = taken_ == end_ || (is_over && had_caught_up_);
}

Duration Timetable::time_of_next() const {
  return bursts_.period * burst_ +
         Duration{nearest(static_cast<double>(taken_ - first_of(burst_)) * message_ps_)};
}

}  // namespace wiretwin
