// A RoCE sender's rate under DCQCN (Zhu et al., SIGCOMM 2015). Its timers are caught up with when
// it is next used, so they cost no events.
#pragma once

#include "model/machine/platform.h"

namespace wiretwin::sim::fabric {

class Dcqcn {
 public:
  Dcqcn(const DcqcnSpec& spec, Rate line) : spec_(spec), line_(line), rate_(line), target_(line) {}

  Rate rate() const { return rate_; }
  /// Until then, it stays at the line's rate.
  bool was_notified() const { return was_notified_; }

  /// A congestion notification came. Times must not go back.
  void notify(Instant time);
  void on_sent(Instant time, Bytes size);

 private:
  void run_timers(Instant time);
  void increase(Count& steps);

  const DcqcnSpec& spec_;
  Rate line_;
  Rate rate_;
  Rate target_;
  double alpha_ = 1;
  bool was_notified_ = false;
  Instant decays_at_;
  Instant increases_at_;
  Bytes sent_;
  Count timer_steps_ = 0;
  Count byte_steps_ = 0;
};

}  // namespace wiretwin::sim::fabric
