// Records the start of a run, for `--trace`.
#pragma once

#include <functional>
#include <memory>

#include "model/rows/timeline.h"
#include "sim/run/testbed.h"

namespace wiretwin::sim {

/// Runs what `build` makes and starts, until it ends or has given that many slices. The same seed
/// makes these the events that a row's figures came from.
Timeline record_timeline(Count slices, Duration duration,
                         const std::function<std::unique_ptr<Testbed>(Tracer)>& build);

}  // namespace wiretwin::sim
