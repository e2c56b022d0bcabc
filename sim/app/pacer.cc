#include "sim/app/pacer.h"

#include <algorithm>

namespace wiretwin::sim {
namespace {

/// Beyond the longest run, and within the clock's range.
constexpr double kNeverPs = 1e18;

}  // namespace

Pacer::Pacer(World& world, Meter& meter, Rate rate, Bytes message, Count burst, Callback wake)
    : world_(world), wake_(wake), burst_(burst) {
  if (rate > Rate{}) {
    gauge_ = &meter.add_gauge(Stage::pacer);
    interval_ps_ = (message * burst).bits() * 1e3 / rate.in_gbps();
  }
}

Count Pacer::take_paced(Count wanted) {
  const Instant now = world_.now();
  if (now >= next_release_) {
    const double elapsed = static_cast<double>(now.time_since_epoch().count()) / interval_ps_;
    bursts_released_ = std::max(bursts_released_, static_cast<Count>(elapsed)) + 1;
    const double next_ps = static_cast<double>(bursts_released_) * interval_ps_;
    next_release_ =
        std::max(now + Duration{1}, Instant{Duration{nearest(std::min(next_ps, kNeverPs))}});
  }
  const Count granted = std::min(wanted, bursts_released_ * burst_ - taken_);
  taken_ += granted;
  gauge_->set_waiting(granted == 0, now);
  if (granted == 0 && !is_armed_) {
    is_armed_ = true;
    world_.at(next_release_, Callback::to<&Pacer::on_due>(this));
  }
  return granted;
}

void Pacer::on_due() {
  is_armed_ = false;
  wake_();
}

}  // namespace wiretwin::sim
