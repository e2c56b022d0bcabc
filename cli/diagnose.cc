#include "analysis/diagnose/diagnose.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/compare.h"
#include "cli/commands.h"
#include "cli/context.h"

namespace wiretwin::cli {

namespace {

struct DiagnoseOptions : RowOptions {
  std::string measured;
  std::string tolerance;
  bool exit_zero = false;
};

void declare(Arguments& arguments, DiagnoseOptions& options) {
  arguments.file("MEASURED", options.measured, "Results, or another tool's print-out");
  arguments.settings(options);
  arguments.output(options);
  arguments.simulator(options);
  arguments.tolerance(options.tolerance);
  arguments.flag("--exit-zero", options.exit_zero, "Exit 0 whatever is found");
}

ExitCode run(const DiagnoseOptions& options) {
  const std::optional<double> tolerance = tolerance_of(options.tolerance);
  Context context(options);
  const Plan measured = context.plan_results_only(options.measured);
  if (std::ranges::none_of(measured.rows, [](const Row& row) {
        const Outcome& outcome = row.outcome;
        return outcome.gbps || outcome.time_us || outcome.latency_p50_us || outcome.status;
      })) {
    throw InputError({options.measured},
                     "nothing to diagnose; expected measured rates in a column named gbps");
  }
  const std::vector<Row> rows =
      diagnose(measured, context.backend(), tolerance, context.run_options()).rows;
  if (context.format() == Format::table) {
    context.show(format_table(rows) + format_diagnoses(rows));
  } else {
    context.write(rows);
  }
  const auto causes = std::ranges::count_if(rows, has_cause);
  const auto unchecked = std::ranges::count_if(rows, [](const Row& row) {
    return !has_cause(row) && row.judgement.verdict == Verdict::unchecked;
  });
  fmt::print(stderr, "\nRows: {} at fault, {} with no fault found, {} unchecked\n", causes,
             std::ssize(rows) - causes - unchecked, unchecked);
  const bool found = causes > 0 || std::ranges::any_of(rows, is_finding);
  return found && !options.exit_zero ? ExitCode::disagreed : ExitCode::fine;
}

}  // namespace

Command diagnose_command() {
  return {{.name = "diagnose",
           .summary = "Find the likely cause of each measured cell that disagrees",
           .example = "measured.csv --set link_gbps=100"},
          declare,
          run};
}

}  // namespace wiretwin::cli
