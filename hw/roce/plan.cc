#include "hw/roce/plan.h"

#include <algorithm>

#include "hw/protocol/threads.h"
#include "model/network/wire.h"

namespace wiretwin::hw::roce {
namespace {

QueuePairRole role_of(const Cell& cell, bool is_source) {
  if (is_source != (cell.roce_op == RoceOp::read)) {
    return QueuePairRole::initiator;
  }
  return is_one_sided(cell) ? QueuePairRole::target : QueuePairRole::receiver;
}

}  // namespace

std::vector<QueuePairPlan> streams_of(const Cell& cell, bool is_near) {
  std::vector<QueuePairPlan> streams;
  for (Count pair = 0; pair < cell.pairs; ++pair) {
    streams.push_back({pair % cell.rails, role_of(cell, is_near)});
    if (cell.directions() == 2) {
      streams.push_back({pair % cell.rails, role_of(cell, !is_near)});
    }
  }
  return streams;
}

bool wants_inline(const Cell& cell) {
  // With a write's headers, this fills the 256 B that a ConnectX takes with its doorbell.
  constexpr Bytes kLargestInline{220};
  return cell.roce_op != RoceOp::read && cell.payload <= kLargestInline;
}

Count signal_interval(const Cell& cell) {
  // A paced message may be the last for a long time, and its latency ends at its completion.
  if (cell.is_paced() || cell.has_bursts() || cell.is_ping_pong()) {
    return 1;
  }
  // Beside this much data a completion costs nothing.
  constexpr Bytes kDataPerCompletion = kibibytes(64);
  // Unsignalled requests keep their places, which must leave room for the next batch.
  const Count spare = cell.tx_depth - cell.batch;
  return std::max<Count>(1, std::min(kDataPerCompletion / cell.payload, spare / 4));
}

std::uint8_t rnr_timer_code(Duration wanted) {
  // The waits rise from code 1 to code 31, and the longest of all wraps round to 0.
  const Duration encodable = encodable_rnr_timer(wanted);
  int code = 1;
  for (Duration wait = encodable_rnr_timer({}); wait < encodable; ++code) {
    wait = encodable_rnr_timer(wait + Duration{1});
  }
  return static_cast<std::uint8_t>(code % 32);
}

}  // namespace wiretwin::hw::roce
