// Closed-form limits that no run can pass. They judge measurements and test the simulator, which
// never uses them.
#pragma once

#include <algorithm>

#include "model/base/units.h"
#include "model/scenario/setup.h"

namespace wiretwin {

/// Clocks and counters disagree a little even where nothing is wrong.
inline constexpr double kCeilingMargin = 1.005;

/// For one direction, counted as `gbps` is.
struct Ceilings {
  Rate lowest() const { return std::min(wire, pcie); }

  Rate wire;
  Rate pcie;
};

Ceilings ceilings_of(const Setup& setup);

}  // namespace wiretwin
