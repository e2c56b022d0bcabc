// How many threads a cell needs. wiretwin chooses their cores, and the backends make them.
#pragma once

#include <algorithm>

#include "model/network/wire.h"
#include "model/scenario/cell.h"

namespace wiretwin::hw {

/// An RDMA write or read involves a program at one end only. That end has a `Sender`, which also
/// confirms delivery: the data's source for a write, and its destination for a read. In ping-pong a
/// write carries an immediate, so that the other end hears of it.
inline bool is_one_sided(const Cell& cell) {
  return cell.transport == Transport::roce &&
         (cell.roce_op == RoceOp::read || (cell.roce_op == RoceOp::write && !cell.is_ping_pong()));
}

/// Whether each receiver gets all of one sender's messages, and no others.
inline bool has_one_lane(const Cell& cell) { return cell.tx_queues == 1 && cell.rx_queues == 1; }

/// Whether each pair's sender and receiver take turns on one thread at each end.
inline bool takes_turns(const Cell& cell) { return cell.is_ping_pong() && !is_one_sided(cell); }

struct ThreadCounts {
  Count senders = 0;
  Count receivers = 0;
};

inline ThreadCounts thread_counts(const Cell& cell, bool is_near) {
  const bool both = cell.directions() == 2;
  const bool is_read = is_one_sided(cell) && cell.roce_op == RoceOp::read;
  const bool initiates = both || is_near != is_read;
  const bool receives = (both || !is_near) && !is_one_sided(cell);
  return {initiates ? flows_of(cell) * cell.tx_queues : 0,
          receives ? flows_of(cell) * cell.rx_queues : 0};
}

/// How many of an end's threads want a core each. A collective's rank has one.
inline Count busy_threads(const Cell& cell, bool is_near) {
  const auto [senders, receivers] = thread_counts(cell, is_near);
  return cell.is_collective()
             ? 1
             : std::max<Count>(1, takes_turns(cell) ? senders : senders + receivers);
}

}  // namespace wiretwin::hw
