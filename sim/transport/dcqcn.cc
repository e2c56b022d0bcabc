#include "sim/transport/dcqcn.h"

#include <algorithm>

namespace wiretwin::sim {
namespace {

/// Keeps the estimate clear of subnormal numbers, which are slow.
constexpr double kLeastAlpha = 1e-9;
/// How many of the periods over which it averages pass before the estimate has settled.
constexpr double kMemories = 4;

}  // namespace

Duration Dcqcn::settling_time() const {
  return from_seconds(std::min(to_seconds(spec_.alpha_timer) * kMemories / spec_.gain, 1e5));
}

Rate Dcqcn::rate(Instant now) {
  run_timers(now);
  return rate_;
}

void Dcqcn::on_notification(Instant time) {
  run_timers(time);
  target_ = rate_;
  rate_ = std::max(rate_ * (1 - alpha_ / 2), std::min(spec_.least_rate, line_));
  alpha_ += spec_.gain * (1 - alpha_);
  decays_at_ = time + spec_.alpha_timer;
  increases_at_ = time + spec_.increase_timer;
  sent_ = {};
  timer_steps_ = byte_steps_ = 0;
}

void Dcqcn::on_sent(Instant time, Bytes size) {
  run_timers(time);
  for (sent_ += size; sent_ >= spec_.increase_bytes; sent_ -= spec_.increase_bytes) {
    increase(byte_steps_);
  }
}

void Dcqcn::run_timers(Instant time) {
  for (; decays_at_ <= time; decays_at_ += spec_.alpha_timer) {
    alpha_ = std::max(alpha_ * (1 - spec_.gain), kLeastAlpha);
  }
  for (; increases_at_ <= time; increases_at_ += spec_.increase_timer) {
    increase(timer_steps_);
  }
}

void Dcqcn::increase(Count& steps) {
  ++steps;
  const auto [fewer, more] = std::minmax(timer_steps_, byte_steps_);
  if (fewer > spec_.recovery_steps) {
    target_ = target_ + spec_.hyper_step * static_cast<double>(fewer - spec_.recovery_steps);
  } else if (more > spec_.recovery_steps) {
    target_ = target_ + spec_.additive_step;
  }
  target_ = std::min(target_, line_);
  rate_ = (rate_ + target_) / 2;
}

}  // namespace wiretwin::sim
