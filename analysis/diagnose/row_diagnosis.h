// The diagnosis of one measured row, with the others as witnesses.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/diagnose/measurement.h"

namespace wiretwin::diagnosing {

struct RankedDiagnosis {
  Diagnosis diagnosis;
  std::vector<std::string> suspects;
};

RankedDiagnosis diagnose_row(std::span<const Measurement> measurements, std::size_t index,
                             SimulationCache& trials);

}  // namespace wiretwin::diagnosing
