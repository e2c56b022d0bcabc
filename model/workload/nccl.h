// NCCL's own rules for running a collective, as of its releases 2.27 to 2.30. They only choose.
// Their estimates of time are NCCL's and are no predictions: its choice is not always its fastest.
#pragma once

#include "model/workload/collective.h"

namespace wiretwin {

/// What NCCL's search of the machine finds. Speeds are in GB/s, as it counts them.
struct NcclRings {
  double bandwidth() const { return static_cast<double>(count) * speed; }

  Count count = 0;
  double speed = 0;
  double speed_in_host = 0;  ///< What a tree's hops inside a host get.
  Count channels = 0;
};

/// The cell's ranks must be placed.
NcclRings nccl_rings(const Cell& cell, const Platform& platform, const CollectiveProfile& profile);

/// Gives the cell the `algorithm` and `protocol` that NCCL's tuner rates best, of those that suit
/// what it states. It gives none where NCCL has no such way.
void tune_as_nccl(Cell& cell, const Platform& platform, const CollectiveProfile& profile);

/// Whether the cell's algorithm is one of NCCL's, for a library that follows NCCL.
bool is_run_by_nccl(const Cell& cell, const CollectiveProfile& profile);
/// For such a cell, once it has its algorithm and protocol.
Count nccl_channels(const Cell& cell, const Platform& platform, const CollectiveProfile& profile);
Cut nccl_cut(const Setup& setup, Bytes size);

}  // namespace wiretwin
