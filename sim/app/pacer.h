// Holds a sender to a rate. Burst n may go at n times the interval, so a late sender catches up.
#pragma once

#include "sim/core/meter.h"

namespace wiretwin::sim {

class Pacer : Pinned {
 public:
  /// A rate of 0 is unpaced. `wake` is called when a burst that was refused falls due.
  Pacer(World& world, Meter& meter, Rate rate, Bytes message, Count burst, Callback wake);

  /// How many of `wanted` messages may go now. They count as sent.
  Count take(Count wanted) {
    return gauge_ == nullptr || wanted == 0 ? wanted : take_paced(wanted);
  }

 private:
  Count take_paced(Count wanted);
  void on_due();

  World& world_;
  Gauge* gauge_ = nullptr;
  Callback wake_;
  Count burst_;
  double interval_ps_ = 0;
  Count bursts_released_ = 0;
  Count taken_ = 0;
  Instant next_release_;
  bool is_armed_ = false;
};

}  // namespace wiretwin::sim
