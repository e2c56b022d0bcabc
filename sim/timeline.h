// Records the start of a cell's run, for `--trace`.
#pragma once

#include "model/rows/timeline.h"
#include "model/scenario/setup.h"
#include "sim/core/train.h"

namespace wiretwin::sim {

/// Runs the cell afresh until it ends or has given `setup.trace_slices` slices. The same seed
/// makes these the events that its row's figures came from.
Timeline record_timeline(const Setup& setup, Fidelity fidelity);

}  // namespace wiretwin::sim
