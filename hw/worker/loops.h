// The measuring loop, for every transport: warm-up, pacing, stamps, checking and draining.
#pragma once

#include "hw/worker/link.h"
#include "hw/worker/pipeline.h"
#include "hw/worker/run_times.h"

namespace wiretwin::hw {

/// Sends until the duration ends. `index` counts the end's senders.
Tallies send_loop(Sender& sender, const Job& job, const RunTimes& times, Count index);

/// Receives until the end is draining and nothing more comes. `pipeline` is null without a
/// workload.
Tallies receive_loop(Receiver& receiver, const Job& job, const RunTimes& times,
                     Pipeline* pipeline = nullptr);

}  // namespace wiretwin::hw
