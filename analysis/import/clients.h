// Clients that ran at once over one link are one cell.
#pragma once

#include "analysis/import/reading.h"

namespace wiretwin::importing {

/// Replaces the rates of a batch's clients by their sum, and keeps each one's in a remark.
void add_up_clients(std::vector<Reading>& readings);

}  // namespace wiretwin::importing
