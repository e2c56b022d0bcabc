// Writes rows' timelines in the Trace Event format, which Perfetto opens.
#pragma once

#include <span>
#include <string>

#include "model/run/plan.h"

namespace wiretwin {

/// For a whole file, which keeps it under about 25 MB.
inline constexpr Count kTraceSliceLimit = 200'000;
inline constexpr Count kTraceCellLimit = 100;

/// Gives each cell an equal share of the limit. Throws InputError if there are too many.
void ask_for_timelines(Plan& plan);

/// A process for each row, with a thread for each track and a counter for each level.
std::string format_trace(std::span<const Row> rows);

}  // namespace wiretwin
