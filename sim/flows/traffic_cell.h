// A cell with a traffic file: its run, its row, and a row for each flow.
#pragma once

#include "model/rows/row.h"
#include "sim/core/inputs.h"
#include "sim/core/train.h"

namespace wiretwin::sim {

Row simulate_traffic(Inputs& inputs, Fidelity fidelity);

}  // namespace wiretwin::sim
