// Reads SuperBench's result and baseline files. The readers throw InputError.
#pragma once

#include "analysis/rules/metrics.h"
#include "model/base/files.h"

namespace wiretwin::rules {

/// Whether a result or baseline file is SuperBench's rather than rows.
bool is_superbench_file(const TextFile& file);

/// A flat JSON object on each line, with the node's name in `node`.
NodeMetrics read_superbench_results(const TextFile& file);

/// One flat JSON object.
Baseline read_superbench_baseline(const TextFile& file);

}  // namespace wiretwin::rules
