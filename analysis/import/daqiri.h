// The files of DAQIRI's benchmarks: their results, and their configuration.
#pragma once

#include "analysis/import/reading.h"
#include "model/base/files.h"
#include "model/scenario/scenario.h"

namespace wiretwin::importing {

/// `runs.csv`, or the multi-queue sweep's CSV.
bool is_daqiri_results(const TextFile& file);
void read_daqiri_results(const TextFile& file, Findings& findings);

bool is_daqiri_bench(const TextFile& file);
/// Its settings, a value each. Only numbers and wiretwin's own words are taken, so no address is.
Sweep read_daqiri_bench(const TextFile& file, Findings& findings);

}  // namespace wiretwin::importing
