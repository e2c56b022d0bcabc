// Simulates one collective, or one step that computes and communicates.
#pragma once

#include "model/rows/row.h"
#include "model/scenario/setup.h"
#include "sim/core/gauge.h"

namespace wiretwin::sim {

/// The row has no interval yet. It is `deferred` if the cell is beyond the simulator's limits.
/// `tracer` hears of one run from its start.
Row simulate_collective(const Setup& setup, Fidelity fidelity, const Tracer& tracer = {});

}  // namespace wiretwin::sim
