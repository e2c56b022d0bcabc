// The measuring loop, for every transport: warm-up, pacing, bursts, stalls, stamps, checking and
// draining.
#pragma once

#include <optional>

#include "hw/worker/link.h"
#include "hw/worker/pipeline.h"
#include "hw/worker/run_times.h"

namespace wiretwin::hw {

/// Sends until the duration ends. `index` counts the end's senders. Bursts keep to the rate of the
/// `cable`, if that is known.
Tallies send_loop(Sender& sender, const Job& job, const RunTimes& times, Count index,
                  std::optional<Rate> cable = {});

/// Receives until the end is draining and nothing more comes. `pipeline` is null without a
/// workload.
Tallies receive_loop(Receiver& receiver, const Job& job, const RunTimes& times,
                     Pipeline* pipeline = nullptr);

/// Ping-pong's near end: sends each message when the last one's answer has come, until the duration
/// ends.
Tallies ping_loop(Sender& sender, Receiver& receiver, const Job& job, const RunTimes& times,
                  Count index);

/// Its far end, which answers until it is draining and nothing more comes.
Tallies pong_loop(Sender& sender, Receiver& receiver, const Job& job, const RunTimes& times,
                  Count index);

}  // namespace wiretwin::hw
