// How much longer flows took than they would have alone.
#pragma once

#include <optional>
#include <vector>

#include "model/rows/row.h"
#include "sim/flows/transfers.h"

namespace wiretwin::sim {

/// Simulates one flow after another on the cell's network, with no other traffic and no events.
class IdleNetwork : Pinned {
 public:
  IdleNetwork(ListedTraffic& traffic, Fidelity fidelity);

  /// Empty unless all its data arrives, in no more than a few times what it `took` among the
  /// others.
  std::optional<Duration> time_alone(Count flow, Duration took);

 private:
  ListedTraffic& traffic_;
  std::unique_ptr<Testbed> testbed_;
  Transfers transfers_;
  std::optional<Duration> time_;
};

struct SlowedFlow {
  Bytes size;
  double slowdown = 0;
};

/// Gives the row its percentiles, over all flows and for each power of ten of their sizes.
void set_slowdowns(Row& row, std::vector<SlowedFlow> flows);

}  // namespace wiretwin::sim
