// A thread's place on its machine.
#pragma once

#include "hw/collective/plan.h"
#include "hw/protocol/messages.h"

namespace wiretwin::hw {

void pin_to(int core);

/// For wiretwin to pass on to the rank's peers.
RankAddresses addresses_of(const RankPlan& plan, Mesh& mesh);

struct Affinity {
  bool has_core = false;  ///< The machine has one for each of its ranks.
  bool is_pinned = false;
};

/// Pins this thread, if the job asks and there are cores enough.
Affinity pin_rank(const Job& job, const RankAddresses& peers);

}  // namespace wiretwin::hw
