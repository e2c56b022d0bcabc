// A cell that is a stream: its hosts and pattern on a testbed, and its row.
#pragma once

#include <memory>
#include <vector>

#include "model/rows/row.h"
#include "sim/run/testbed.h"

namespace wiretwin::sim {

/// Started, with the clock at 0.
std::unique_ptr<Testbed> build_stream(Inputs& inputs, Fidelity fidelity, Tracer tracer = {});

struct CellRows {
  Row whole;
  std::vector<Row> flows;  ///< Only in a fabric.
};

CellRows simulate_stream(Inputs& inputs, Fidelity fidelity);

/// Tells the set-up, which must outlive the run, how much of its duration has been simulated.
void report_progress(World& world, const Setup& setup);

/// A row without figures, for a cell that is beyond the simulator.
Row deferred_row(const Cell& cell, std::string reason);

}  // namespace wiretwin::sim
