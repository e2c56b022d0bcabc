// Reads any file that a command takes, by its content: wiretwin's own, or one of another tool's
// that `importers.h` lists. Each function throws InputError.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/run/plan.h"

namespace wiretwin {

/// Results of any kind. What had to be assumed is in the warnings, and in each row's note.
Plan plan_any_results(const TextFile& file, const Sweep& overrides, Catalog& catalog);

/// The same, or a scenario, DAQIRI's bench YAML or an LLM's `config.json`.
Plan plan_any_file(const TextFile& file, const Sweep& overrides, Catalog& catalog);

struct Imported {
  /// With only the settings that the files or the overrides give, so that the rest follow whatever
  /// platform is named later.
  std::vector<Row> rows;
  /// The same cells as a scenario file, if all the files are bench YAML or `config.json`.
  std::optional<std::string> scenario;
  std::vector<std::string> warnings;
};

Imported import_files(std::span<const TextFile> files, const Sweep& overrides, Catalog& catalog);

}  // namespace wiretwin
