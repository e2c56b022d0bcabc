// How far predictions lie from measurements, in a few lines.
#pragma once

#include <span>
#include <string>

#include "model/rows/row.h"

namespace wiretwin {

/// The number of each verdict, then the median, mean and worst absolute error per transport.
std::string error_summary(std::span<const Row> judged);

}  // namespace wiretwin
