// The arithmetic of a workload. Each receiving thread gathers `workload_batch` messages into a
// buffer, and makes one compute call on it.
#pragma once

#include <algorithm>

#include "model/base/units.h"
#include "model/scenario/cell.h"

namespace wiretwin {

struct WorkloadShape {
  Bytes gathered;  ///< The payloads of one buffer.
  /// What the call reads from the buffer's start; zeros make up any that was not gathered. A GEMM
  /// takes one matrix, and an FFT as many whole transforms as there are, at least one.
  Bytes operand;
  Count transforms = 0;
  double flops = 0;
  Bytes traffic;  ///< What the call reads and writes.
};

/// The cell must have a workload.
WorkloadShape workload_shape(const Cell& cell);

/// Packets come with headers and in any order, and RoCE's messages each in a buffer of their own.
inline bool needs_reorder(const Cell& cell) {
  return cell.transport != Transport::tcp &&
         (cell.transport != Transport::roce || cell.workload_batch > 1);
}

/// A receiving thread's buffers: the one that it fills, and those in flight.
inline Count buffers_in_use(const Cell& cell) { return cell.overlap ? cell.workload_buffers : 1; }

/// Without overlap, a RoCE receiver posts one buffer's receives at a time.
inline Count receives_in_use(const Cell& cell) {
  return cell.has_workload() && !cell.overlap ? cell.workload_batch : cell.rx_depth;
}

/// The share of the compute time that cost no throughput. `busy` is the share of the run spent
/// computing, and `kept` the rate with the workload over the rate without it.
inline double hidden_share(double busy, double kept) {
  constexpr double kRoundingError = 1e-9;
  const double share = busy > 0 ? 1 - (1 - kept) / busy : 0;
  return share < kRoundingError ? 0 : std::min(share, 1.0);
}

}  // namespace wiretwin
