// How far predictions lie from measurements, in a few lines.
#pragma once

#include <span>
#include <string>

#include "model/rows/row.h"

namespace wiretwin {

/// The median, mean and worst absolute error per transport, and last the number of each verdict.
/// Pending and deferred figures are stale, and do not count.
std::string error_summary(std::span<const Row> judged);

}  // namespace wiretwin
