// Turns a scenario or a results file into the rows to run, all checked before any runs.
#pragma once

#include <string>
#include <vector>

#include "model/rows/row.h"
#include "model/rows/row_reader.h"
#include "model/scenario/catalog.h"
#include "model/scenario/scenario.h"

namespace wiretwin {

/// Rows whose cells have all their defaults, and the set-up of each.
struct Plan {
  std::vector<Row> rows;
  std::vector<Setup> setups;
  std::vector<std::string> warnings;
};

/// A row for each repeat of each cell. Throws InputError.
Plan plan_scenario(const Scenario& scenario, const Sweep& overrides, Catalog& catalog);

/// A row for each of the file's, in order, or several where `overrides` sweeps. Throws InputError.
Plan plan_results(const ResultsFile& results, const Sweep& overrides, Catalog& catalog);
/// The same in the memory of the file's rows, so that a large file is held only once.
Plan plan_own_results(ResultsFile results, const Sweep& overrides, Catalog& catalog);

/// Either of those, by the kind of file.
Plan plan_file(const TextFile& file, const Sweep& overrides, Catalog& catalog);

/// Notes on each row the `software` that was asked for, if it has another. `asked` is the plan of
/// the same file without the overrides that replaced it.
void note_replaced_software(Plan& plan, const Plan& asked);

/// Part `I/N` of the plan, from 1. The parts follow each other, and differ by at most one row.
/// Throws InputError.
Plan shard_of(const Plan& plan, std::string_view part);

}  // namespace wiretwin
