// A collective as each rank's steps of sends, receives and reductions. The simulator and the real
// backends run the same ones. Steps are worked out when asked for, so a schedule takes no memory.
//
// Every rank holds `blocks()` blocks of equal size. Block r belongs to rank r: it is what r
// contributes to an all-gather, or keeps of a reduce-scatter. In an all-to-all, block r is what
// goes to rank r, and afterwards what came from it. The root of a broadcast or a reduce is
// rank 0. In a sendrecv the one block goes to the next rank.
#pragma once

#include <vector>

#include "model/base/units.h"
#include "model/scenario/cell.h"

namespace wiretwin {

/// One message: the blocks `first`, `first + stride` and so on, round to block 0 after the last.
struct Transfer {
  Count peer = 0;
  Count first = 0;
  Count blocks = 1;
  Count stride = 1;
};

/// A rank begins a step when the last one's receives are in. Its sends carry the data as it was
/// then. A send meets the receive in the peer's step of the same index; two ranks exchange at most
/// one message each way in a step. A step may be empty.
struct Step {
  std::vector<Transfer> sends;
  std::vector<Transfer> receives;
  bool reduces = false;  ///< Whether what is received is added to the blocks, or replaces them.
};

bool has_schedule(Collective collective, Algorithm algorithm);

constexpr bool is_rooted(Collective collective) {
  return collective == Collective::broadcast || collective == Collective::reduce;
}
/// Whether it is plain sends and receives, which NCCL runs in another way than the rest.
constexpr bool is_exchange(Collective collective) {
  return collective == Collective::sendrecv || collective == Collective::all_to_all;
}
constexpr bool adds_up(Collective collective) {
  return collective == Collective::all_reduce || collective == Collective::reduce_scatter ||
         collective == Collective::reduce;
}
/// In these, the NVSwitch adds up and copies out what a host's ranks exchange.
constexpr bool uses_nvswitch(Algorithm algorithm) {
  return algorithm == Algorithm::nvls || algorithm == Algorithm::nvls_tree;
}

struct Schedule {
  Count blocks() const;
  Count steps() const;
  /// Overwrites `step`, whose memory is used again.
  void fill(Count rank, Count index, Step& step) const;

  Collective collective{};
  Algorithm algorithm{};
  Count ranks = 0;
  Count ranks_per_host = 1;  ///< Divides `ranks`. A host's ranks are consecutive.
  /// Channels differ in which of a host's ranks talks to other hosts, and in which hosts are a
  /// tree's leaves, so that all links carry their share.
  Count channel = 0;
};

}  // namespace wiretwin
