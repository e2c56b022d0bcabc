// The work requests of a queue pair, and when the NIC gets to each of them.
#pragma once

#include "model/machine/platform.h"

namespace wiretwin::sim {

/// One message, by its place in the stream of all its queue pair's data.
struct WorkRequest {
  /// When the NIC has it, if nothing else keeps the NIC from fetching it.
  Instant known_at() const { return heard_at + fetch_time; }

  Bytes end;
  Instant heard_at;  ///< When its doorbell reaches the NIC.
  /// None if it came with the doorbell (BlueFlame), as one does that fits and is posted alone to an
  /// idle queue pair.
  Duration fetch_time{};
  bool is_inline = false;
};

/// A request's size in a ConnectX's format, with that much inline data or else a pointer.
Bytes request_size(RoceOp op, Bytes inline_data);

/// The NIC serves a queue pair in turns. A turn fetches the requests that are new, and then the
/// data of those that were waiting when it began. The next begins once that has arrived. So one
/// queue pair leaves the rail idle between its turns, and only others can fill those gaps.
class FetchTurns {
 public:
  /// When the NIC may ask for that much of the request's data, given when the data before it
  /// arrives.
  Instant time_to_ask(const WorkRequest& request, Bytes size, Instant earlier_data_at,
                      Bytes turn_size);

 private:
  Instant begin_;
  Instant asks_at_;
  Bytes room_;
};

}  // namespace wiretwin::sim
