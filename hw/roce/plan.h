// What follows from a cell alone: each end's queue pairs, and how they are driven.
#pragma once

#include <cstdint>
#include <vector>

#include "model/scenario/cell.h"

namespace wiretwin::hw::roce {

enum class QueuePairRole {
  initiator,  ///< Posts the sends, writes or reads.
  receiver,   ///< Posts receives.
  target,     ///< Only lends its memory to writes or reads.
};

/// One end of the queue pair that carries one pair's data in one direction.
struct QueuePairPlan {
  Count rail = 0;
  QueuePairRole role{};

  friend bool operator==(const QueuePairPlan&, const QueuePairPlan&) = default;
};

/// In the same order at both ends.
std::vector<QueuePairPlan> streams_of(const Cell& cell, bool is_near);

/// Whether its messages are small enough to go to the NIC inside their requests, which spares it
/// fetching them.
bool wants_inline(const Cell& cell);

/// The last request of a post asks for a completion once this many have gone without one.
Count signal_interval(const Cell& cell);

/// A queue pair's `min_rnr_timer` for the shortest wait that is at least `wanted`.
std::uint8_t rnr_timer_code(Duration wanted);

}  // namespace wiretwin::hw::roce
