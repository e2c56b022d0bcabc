#include "analysis/compare.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/error_summary.h"
#include "cli/commands.h"
#include "cli/context.h"

namespace wiretwin::cli {

ExitCode compare(const CompareOptions& options) {
  const double tolerance =
      options.tolerance.empty()
          ? kDefaultTolerancePct
          : std::get<double>(
                Domain::real(0, 1e6, Unit::percent).parse("--tolerance", options.tolerance));
  Context context(options);
  const Plan measured = context.plan_results_only(options.measured);
  if (std::ranges::none_of(measured.rows, [](const Row& row) {
        return row.outcome.gbps || row.outcome.time_us || row.outcome.status;
      })) {
    throw InputError({options.measured},
                     "nothing to judge; expected measured rates in a column named gbps");
  }
  const std::vector<Row> predicted =
      options.predicted.empty()
          ? predict_measured(measured, context.backend(), context.run_options())
          : context.plan_results_only(options.predicted).rows;
  const std::vector<Row> rows = wiretwin::compare(measured, predicted, tolerance);
  context.write(rows);
  fmt::print(stderr, "\n{}", error_summary(rows));
  const auto has_failed = [](const Row& row) { return row.outcome.has_failed(); };
  const bool found =
      std::ranges::any_of(rows, is_finding) || std::ranges::any_of(predicted, has_failed);
  return found && !options.exit_zero ? ExitCode::disagreed : ExitCode::fine;
}

}  // namespace wiretwin::cli
