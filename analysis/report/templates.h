// The files of `templates/`, built into the binary.
#pragma once

#include <vector>

#include "model/base/files.h"

namespace wiretwin::reporting {

std::vector<TextFile> built_in_templates();

}  // namespace wiretwin::reporting
