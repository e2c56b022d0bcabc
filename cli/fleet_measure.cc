#include "cli/fleet_measure.h"

#include <algorithm>

#include "analysis/compare.h"
#include "analysis/fleet/fleet.h"

namespace wiretwin::cli {

std::optional<hw::FleetRun> fleet_run(const FleetOptions& options, const Plan& cells,
                                      const std::vector<hw::Endpoint>& hosts) {
  if (hosts.empty()) {
    return std::nullopt;
  }
  if (std::ranges::all_of(cells.rows, &Cell::is_collective, &Row::cell)) {
    if (!(options.pattern + options.plan).empty()) {
      throw InputError(
          "--pattern and --plan pair the hosts of a stream; a collective uses them all");
    }
    return std::nullopt;
  }
  const ChosenRounds chosen = rounds_of(options, hosts);
  const bool is_one_way = std::ranges::any_of(
      cells.rows, [](const Row& row) { return row.cell.direction == Direction::one_way; });
  return hw::FleetRun(
      cells, hosts,
      chosen.run_back_too && is_one_way ? hw::there_and_back(chosen.rounds) : chosen.rounds);
}

std::string fleet_summary(std::vector<Row> rows, Context& context) {
  std::erase_if(rows, [](const Row& row) { return !row.outcome.round; });
  const ResultsFile results{.rows = rows,
                            .places = std::vector<Location>(rows.size(), {"the fleet's rows"})};
  const Plan measured = plan_results(results, {}, context.catalog());
  const std::vector<Row> predicted =
      predict_measured(measured, context.backend(), context.run_options());
  return format_fleets(examine_fleets(compare(measured, predicted, std::nullopt)));
}

}  // namespace wiretwin::cli
