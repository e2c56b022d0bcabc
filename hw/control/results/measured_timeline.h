// Makes a timeline of the two ends' journals.
#pragma once

#include "hw/control/process/supervisor.h"
#include "model/rows/timeline.h"

namespace wiretwin::hw {

/// Each journal's share of `slices`.
Count entries_per_journal(const Cell& cell, Count slices);

/// It ends where the first journal does. The NIC and the wire have no tracks, as no thread sees
/// them work; the levels give their rates.
Timeline measured_timeline(const Cell& cell, const Reports& reports, Count slices);

}  // namespace wiretwin::hw
