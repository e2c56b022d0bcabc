// How much more a cell that keeps up could take.
#pragma once

#include "analysis/explain/explain.h"

namespace wiretwin {

/// Of the row's resources, of which it must have one.
StageUse busiest_stage(const Row& row);

/// Sets `headroom_pct` where a cell keeps up. The busiest stage bounds it. With bursts or stalls a
/// queue may fill first, so ever longer bursts, or higher rates, are tried.
void find_headroom(const Plan& cells, std::span<Explanation> explanations, const Backend& backend,
                   const RunOptions& options);

}  // namespace wiretwin
