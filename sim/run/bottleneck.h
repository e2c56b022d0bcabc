// Reads the limiting stage off a run's busy and blocked times.
#pragma once

#include "model/rows/row.h"
#include "sim/run/loads.h"

namespace wiretwin::sim {

const StageInfo& bottleneck_of(const Loads& loads);

/// Of the resources from that one on. A tie goes to the one downstream.
StageLoad busiest_from(const Loads& loads, Stage first);

/// Gives the row its `stages` and its `bottleneck`.
void set_stages(Row& row, const Loads& loads);

}  // namespace wiretwin::sim
