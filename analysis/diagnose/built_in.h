// `faults.yaml`, built into the binary.
#pragma once

#include <vector>

#include "model/base/files.h"

namespace wiretwin::diagnosing {

std::vector<TextFile> built_in_faults();

}  // namespace wiretwin::diagnosing
