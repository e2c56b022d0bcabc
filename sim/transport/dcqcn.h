// A RoCE sender's rate under DCQCN (Zhu et al., SIGCOMM 2015). Its timers are caught up with when
// it is next used, so they cost no events.
#pragma once

#include "model/machine/platform.h"
#include "sim/congestion_control.h"

namespace wiretwin::sim {

class Dcqcn final : public CongestionControl {
 public:
  Dcqcn(const DcqcnSpec& spec, Rate line) : spec_(spec), line_(line), rate_(line), target_(line) {}

  /// How long its estimate of congestion takes to find its level.
  Duration settling_time() const;

  bool wants_marks() const override { return true; }
  Rate rate(Instant now) override;
  void on_notification(Instant time) override;
  void on_sent(Instant time, Bytes size) override;

 private:
  void run_timers(Instant time);
  void increase(Count& steps);

  const DcqcnSpec& spec_;
  Rate line_;
  Rate rate_;
  Rate target_;
  double alpha_ = 1;
  Instant decays_at_ = Instant::max();
  Instant increases_at_ = Instant::max();
  Bytes sent_;
  Count timer_steps_ = 0;
  Count byte_steps_ = 0;
};

}  // namespace wiretwin::sim
