// What a row shows by itself, with no simulation.
#pragma once

#include <optional>

#include "model/rows/row.h"

namespace wiretwin::diagnosing {

/// A failed run, a time shorter than the wire needs, silent PHY counters, or a bit rate that is a
/// unit away from the packet rate.
std::optional<Diagnosis> read_off(const Row& row);

/// Whether the row's time for one message is less than the wire needs for it.
bool outruns_the_wire(const Row& row);

}  // namespace wiretwin::diagnosing
