// Starts each flow of a traffic file at its time.
#pragma once

#include <vector>

#include "sim/flows/transfers.h"
#include "sim/run/steady_state.h"

namespace wiretwin::sim {

/// The testbed's first flows are those that last, in the file's order.
class FlowMix final : public Traffic {
 public:
  FlowMix(Testbed& testbed, ListedTraffic& traffic, std::function<void(const EndedFlow&)> on_end);

  void start() override { schedule_next(); }
  Count queued() const override { return transfers_.queued(); }
  bool pushes_back() const override { return true; }

  /// The numbers of the flows that last.
  const std::vector<Count>& lasting() const { return lasting_; }
  /// Flows that came by chance may finish after the duration; others are cut off.
  RunTotals run(Duration duration);

 private:
  void schedule_next();
  void begin_due();
  void on_end(const EndedFlow& flow);
  void stop_if_quiet();
  void drain();

  Testbed& testbed_;
  World& world_;
  ListedTraffic& traffic_;
  std::function<void(const EndedFlow&)> on_end_;
  Transfers transfers_;
  std::vector<Count> lasting_;
  std::vector<Count> order_;  ///< Of their starts.
  std::size_t begun_ = 0;
  bool stops_when_quiet_ = false;
};

}  // namespace wiretwin::sim
