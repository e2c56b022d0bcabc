// What a row's notes tell of the print-out that it came from.
#pragma once

#include <string>
#include <string_view>

#include "model/rows/row.h"

namespace wiretwin {

bool is_print_out(const Row& row);
/// Whether a person may have worked out its figures, since no program gave them to wiretwin.
bool is_typed(const Row& row);

/// Whether the tool itself showed that setting, which is then beyond doubt.
bool was_printed(const Row& row, std::string_view setting);
/// Whether the setting still has a value that the import only assumed.
bool is_assumed(const Row& row, std::string_view setting);
/// The same for a value that was inferred from the figures.
bool is_inferred(const Row& row, std::string_view setting);

/// Empty unless the row lacks a setting without which it cannot be judged. It says what to do.
std::string lack_of(const Row& row);

/// The part of a print-out's rate that a ceiling must hold. Clients seldom start and end together,
/// so their figures add up to a little more than the link ever carried.
double sustained_share(const Row& row);

/// The rate that nccl-tests' second, in-place timing gives.
Figure in_place_rate(const Row& row);

}  // namespace wiretwin
