// TCP's congestion window under CUBIC (RFC 9438), with the classic slow start.
#pragma once

#include <limits>
#include <optional>

#include "sim/congestion_control.h"

namespace wiretwin::sim {

class Cubic final : public CongestionControl {
 public:
  /// A connection that has carried data before starts from the window that it had then.
  Cubic(Bytes segment, std::optional<Bytes> earlier_window);

  Bytes window() const override { return Bytes{nearest(window_ * segment_)}; }
  void on_ack(const Acknowledgement& ack) override;
  void on_loss(Instant now) override;
  void on_timeout(Instant now) override;

 private:
  void avoid_congestion(const Acknowledgement& ack, double acked);

  double segment_;  ///< In bytes. The windows below count segments.
  double window_;
  double threshold_ = std::numeric_limits<double>::infinity();
  double plateau_ = 0;      ///< Where the cubic curve levels out.
  double before_loss_ = 0;  ///< The window just before the last cut.
  double reno_ = 0;         ///< What Reno's would be.
  std::optional<Instant> epoch_;
  double seconds_to_plateau_ = 0;
};

}  // namespace wiretwin::sim
