// Reads results files: CSV and JSON Lines.
#pragma once

#include <string>
#include <vector>

#include "model/base/error.h"
#include "model/base/files.h"
#include "model/rows/row.h"

namespace wiretwin {

inline constexpr Bytes kResultsSizeLimit = mebibytes(256);
/// Rows in a file, and cells in a run.
inline constexpr Count kCellLimit = 100'000;

struct ResultsFile {
  std::vector<Row> rows;         ///< With only the settings that the file states.
  std::vector<Location> places;  ///< One for each row.
  std::vector<std::string> warnings;
};

/// By the extension, or else by the content. Anything else is taken for a scenario.
bool is_results_file(const TextFile& file);

/// Throws InputError, also for a file with no rows.
ResultsFile read_results(const TextFile& file);

}  // namespace wiretwin
