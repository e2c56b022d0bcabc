// What a row shows by itself, with no simulation.
#pragma once

#include <optional>

#include "model/rows/row.h"

namespace wiretwin::diagnosing {

struct ReadOff {
  Diagnosis diagnosis;
  Verdict verdict{};  ///< For a row whose figure alone is no finding.
};

/// A failed run, a time shorter than the wire needs, counters that tell of a fault, unequal
/// directions, a cold start, or a bit rate that is a unit away from the packet rate. The row must
/// have been judged.
std::optional<ReadOff> read_off(const Row& row);

}  // namespace wiretwin::diagnosing
