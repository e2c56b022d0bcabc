#include "sim/transport/cubic.h"

#include <algorithm>
#include <cmath>

namespace wiretwin::sim {
namespace {

constexpr double kInitialWindow = 10;
constexpr double kLeastWindow = 2;
/// The RFC's C and beta.
constexpr double kScale = 0.4;
constexpr double kDecrease = 0.7;
/// The growth in each round trip that matches Reno's mean rate.
constexpr double kRenoGrowth = 3 * (1 - kDecrease) / (1 + kDecrease);

double bytes_in(Bytes size) { return static_cast<double>(size.count()); }

}  // namespace

Cubic::Cubic(Bytes segment, std::optional<Bytes> earlier_window)
    : segment_(bytes_in(segment)),
      window_(std::max(kInitialWindow, bytes_in(earlier_window.value_or(Bytes{})) / segment_)) {}

void Cubic::on_ack(const Acknowledgement& ack) {
  // A window that the sender does not fill has not been tested, and does not grow.
  const bool is_starting = window_ < threshold_;
  if (ack.is_recovering ||
      bytes_in(ack.in_flight) / segment_ * (is_starting ? 2 : 1.5) + 1 < window_) {
    return;
  }
  const double acked = bytes_in(ack.acked) / segment_;
  if (is_starting) {
    window_ = std::min(window_ + acked, threshold_);
  } else {
    avoid_congestion(ack, acked);
  }
}

void Cubic::avoid_congestion(const Acknowledgement& ack, double acked) {
  if (!epoch_) {
    epoch_ = ack.time;
    reno_ = window_;
    plateau_ = std::max(plateau_, window_);
    seconds_to_plateau_ = std::cbrt((plateau_ - window_) / kScale);
  }
  const double ahead = to_seconds(ack.time - *epoch_ + ack.round_trip) - seconds_to_plateau_;
  const double target =
      std::clamp(plateau_ + kScale * ahead * ahead * ahead, window_, 1.5 * window_);
  reno_ += (reno_ < before_loss_ ? kRenoGrowth : 1) * acked / window_;
  window_ = std::max(window_ + (target - window_) * std::min(acked / window_, 1.0), reno_);
}

void Cubic::on_loss(Instant /*now*/) {
  // A flow that is losing ground gives up more, so that shares even out sooner.
  plateau_ = window_ < plateau_ ? window_ * (1 + kDecrease) / 2 : window_;
  before_loss_ = window_;
  window_ = threshold_ = std::max(window_ * kDecrease, kLeastWindow);
  epoch_.reset();
}

void Cubic::on_timeout(Instant now) {
  on_loss(now);
  plateau_ = 0;
  window_ = 1;
}

}  // namespace wiretwin::sim
