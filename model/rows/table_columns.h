// The columns that a table of rows can have: every one of a file's, and a few that only people
// need.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/rows/row.h"
#include "model/rows/text_table.h"

namespace wiretwin {

/// One that no file has, because it only restates others.
struct DerivedColumn {
  std::string_view name;
  std::string_view help;
  std::string (*text_of)(const Row&);
  TextColumn::Holds holds = TextColumn::Holds::numbers;
};

std::span<const DerivedColumn> derived_columns();

/// With figures rounded for reading. Throws InputError if there is no such column.
TextColumn column_of(std::span<const Row> rows, std::string_view name);

}  // namespace wiretwin
