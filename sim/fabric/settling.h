// Runs a network for its cell's duration, or until more running would only repeat itself.
#pragma once

#include "sim/fabric/network.h"

namespace wiretwin::sim::fabric {

struct NetworkRun {
  Ledger totals;  ///< For the whole duration, however much of it was simulated.
  Ledger rates;   ///< For each second, once the start is over.
  Duration simulated{};
  /// False if the run was stopped for its cost first.
  bool has_total_settled = true;
  bool have_shares_settled = true;
};

NetworkRun run_network(Network& network);

}  // namespace wiretwin::sim::fabric
