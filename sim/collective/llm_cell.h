// A cell that is an LLM's step: its kernels and collectives on a testbed, and its row.
#pragma once

#include "model/rows/row.h"
#include "sim/core/inputs.h"
#include "sim/core/train.h"

namespace wiretwin::sim {

Row simulate_llm_step(Inputs& inputs, Fidelity fidelity);

}  // namespace wiretwin::sim
