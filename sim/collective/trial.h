// Runs a collective's plan on testbeds, and times it.
#pragma once

#include <string>

#include "sim/collective/collective_plan.h"
#include "sim/run/loads.h"

namespace wiretwin::sim {

struct Timing {
  double seconds = 0;    ///< Until the last rank has finished the whole series.
  double each = 0;       ///< What the software would report for one of its collectives.
  double simulated = 0;  ///< Over all the trials that it comes from.
  Duration compute{};    ///< Of one call.
  Loads loads;
  Row row;  ///< What the largest trial counted.
  std::string failure;
};

Timing time_plan(Inputs& inputs, const CollectivePlan& plan);
Timeline timeline_of(Inputs& inputs, const CollectiveTrial& trial);

}  // namespace wiretwin::sim
