// A line of a results file as named pieces of text, before any of them has a meaning.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/domain.h"
#include "model/base/error.h"
#include "model/base/files.h"
#include "model/rows/row.h"

namespace wiretwin {

struct Record {
  std::vector<ExtraColumn> fields;
  Location where;
};

using RecordSink = std::function<void(const Record&)>;
/// Whether a header holds the name of one of wiretwin's columns.
using ColumnTest = bool (*)(std::string_view);

/// Whether one of the first lines is a CSV header.
bool has_csv_header(const TextFile& file, ColumnTest is_column);

/// Takes commas, semicolons or tabs, and skips titles above the header, `#` comments and empty
/// rows. Throws InputError.
void read_csv(const TextFile& file, ColumnTest is_column, const RecordSink& sink);

/// One field, quoted where needed, and never a formula to a spreadsheet. `read_csv` undoes both.
std::string csv_field(std::string_view text);

/// Throws InputError.
void read_json_lines(const TextFile& file, const RecordSink& sink);

std::string json_string(std::string_view text);

}  // namespace wiretwin
