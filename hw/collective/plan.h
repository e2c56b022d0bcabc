// What follows from a rank's job alone: its connections, its steps and its memory.
#pragma once

#include <vector>

#include "hw/collective/mesh.h"
#include "model/workload/schedule.h"

namespace wiretwin::hw {

/// Beyond it, the sums of the test values would not be exact.
inline constexpr Count kMostRanks = 256;

/// One rank's share of one collective. Its input and its output each hold all parts end to end,
/// and a part holds its blocks so.
struct RankProgram {
  /// In the input, and as many in the output.
  std::size_t values() const { return offset(parts, 0); }
  std::size_t offset(Count part, Count block) const {
    return static_cast<std::size_t>(part * blocks + block) * block_values;
  }

  Collective collective{};
  Count ranks = 0;
  Count rank = 0;
  Count parts = 0;
  Count window = 0;
  Count blocks = 0;
  std::size_t block_values = 0;
  /// Each channel's steps, in which a transfer's `peer` is its place in `routes`.
  std::vector<std::vector<Step>> channels;
  /// Where `routes` begin among the mesh's.
  std::size_t first_route = 0;
  std::vector<MeshRoute> routes;
};

struct RankPlan {
  /// Both programs' inputs and outputs.
  std::size_t values() const { return 2 * (work.values() + barrier.values()); }
  /// Those, and at most what waits for its turn in the mesh or the executor.
  Bytes memory() const;

  RankProgram work;
  /// An all-gather of one value from each rank, round a ring of its own.
  RankProgram barrier;
  std::vector<MeshRoute> routes;
};

RankPlan plan_rank(const Job& job);

}  // namespace wiretwin::hw
