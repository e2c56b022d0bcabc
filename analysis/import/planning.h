// From what a reader found to rows that are ready to be judged.
#pragma once

#include <span>

#include "analysis/import/reading.h"
#include "model/run/plan.h"

namespace wiretwin::importing {

/// Each row's note says what was assumed and, for a print-out, what was printed. Throws InputError.
Plan plan_readings(Findings findings, bool is_print_out, const Sweep& overrides, Catalog& catalog);

/// For `Findings::cells`, to which it applies the overrides. Throws InputError.
Plan plan_cells(Findings& findings, const Sweep& overrides, Catalog& catalog);

/// Gives a cell's rows the numbers from 1, but keeps those that they have, if they are distinct.
void number_repeats(std::span<Row> rows);

}  // namespace wiretwin::importing
