// Turns what a collective's trials showed into its row.
#pragma once

#include "sim/collective/trial.h"

namespace wiretwin::sim {

/// With its stages and its method, but no time. The network's counts are multiplied by `repeats`.
/// `is_scaled_up` says that the time will come from fewer collectives than there are.
Row collective_row(const Setup& setup, const CollectivePlan& plan, Timing timing, double repeats,
                   bool is_scaled_up = false);

}  // namespace wiretwin::sim
