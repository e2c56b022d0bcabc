// Infers what a print-out left open, from its figures, among the set-ups that people ordinarily
// have.
#pragma once

#include "model/run/backend.h"
#include "model/scenario/catalog.h"

namespace wiretwin {

/// Changes the rows that came from print-outs, their notes, and the plan's warnings about them. A
/// run on a machine that nothing describes gets a note that keeps it `unchecked`. `catalog` must be
/// the plan's.
Plan with_inferred_set_ups(Plan plan, Catalog& catalog, const Backend& backend);

}  // namespace wiretwin
