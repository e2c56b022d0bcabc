// Keeps a platform or profile with `base: none` opening after a release adds values.
#pragma once

#include "model/machine/description.h"

namespace wiretwin {

/// Adds those of `usual`'s values that format version 1 did not have, and that `values` lacks. A
/// section of that version which `values` leaves out, as a profile may a transport, stays out.
void inherit_later_values(StatedValues& values, const StatedValues& usual);

}  // namespace wiretwin
