// A print-out's set-up, as its owner would say it.
#pragma once

#include <string>

#include "analysis/diagnose/faults.h"

namespace wiretwin::diagnosing {

/// A sentence such as "That is normal for two rails at MTU 1500." Empty if there is nothing to
/// tell.
std::string set_up_in_words(const Row& row, const Setup& setup);

/// Such as `MTU 9000`.
std::string remedy_in_words(const Changes& changes);

}  // namespace wiretwin::diagnosing
