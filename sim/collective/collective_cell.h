// A cell that is a collective: its ranks on a testbed, and its row.
#pragma once

#include "model/rows/row.h"
#include "sim/core/inputs.h"
#include "sim/core/train.h"

namespace wiretwin::sim {

Row simulate_collective(Inputs& inputs, Fidelity fidelity);

}  // namespace wiretwin::sim
