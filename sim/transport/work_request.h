// The work requests of a queue pair, and when the NIC gets to each of them.
#pragma once

#include "model/machine/platform.h"

namespace wiretwin::sim {

/// One message, by its place in the stream of all its queue pair's data.
struct WorkRequest {
  Bytes end;
  Instant known_at;  ///< When the NIC that it was posted to has it.
  bool is_inline = false;
};

/// How long a request of that size takes from its post to the NIC. One that is posted alone to an
/// idle queue pair comes with the doorbell, if it fits (BlueFlame); any other must be fetched.
Duration time_to_nic(const PcieSpec& pcie, const NicSpec& nic, Bytes request, bool is_alone);

/// A request's size in a ConnectX's format, with that much inline data or else a pointer.
Bytes request_size(RoceOp op, Bytes inline_data);

/// The NIC fetches a queue pair's data in turns. A turn takes what was waiting when it began, and
/// the next begins once that has arrived. So one queue pair leaves the rail idle for a read's
/// latency after each turn, and only others can fill that gap.
class FetchTurns {
 public:
  /// When the NIC may ask for that much data, which it knows of from `known_at`, given when the
  /// data before it arrives.
  Instant begin_for(Bytes size, Instant known_at, Instant earlier_data_at, Bytes turn_size);

 private:
  Instant begin_;
  Bytes room_;
};

}  // namespace wiretwin::sim
