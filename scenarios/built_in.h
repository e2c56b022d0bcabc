// The platforms and software profiles of this folder, built into the binary.
#pragma once

#include <vector>

#include "model/files.h"

namespace wiretwin {

/// What a `Catalog` is made from.
std::vector<TextFile> built_in_descriptions();

}  // namespace wiretwin
