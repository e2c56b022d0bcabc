// How much of a collective is simulated, and how finely.
#pragma once

#include <optional>
#include <string>

#include "sim/collective/ranks.h"

namespace wiretwin::sim {

/// One run of the simulator.
struct CollectiveTrial {
  Count hosts = 0;
  CollectiveSeries series;
  Detail detail;
  /// If set, this rank sends to the next one, and no other does anything.
  std::optional<Count> sender;
};

struct CollectivePlan {
  CollectiveSeries whole;
  /// Where it has fewer rounds or hosts than the whole, one with half as many shows what each
  /// further one adds.
  CollectiveTrial largest;
  bool grows_by_levels = false;  ///< If so, it is each doubling of the hosts that adds as much.
  /// Why it is beyond the simulator; otherwise empty.
  std::string excess;
};

CollectivePlan plan_collective(Inputs& inputs, Fidelity fidelity);

}  // namespace wiretwin::sim
