#include "analysis/compare.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/campaign/regressions.h"
#include "analysis/diagnose/assessment.h"
#include "analysis/error_summary.h"
#include "analysis/outliers.h"
#include "cli/brief.h"
#include "cli/commands.h"
#include "cli/context.h"
#include "model/base/text.h"

namespace wiretwin::cli {

namespace {

struct CompareOptions : RowOptions {
  std::string measured;
  std::string predicted;
  std::string tolerance;
  bool exit_zero = false;
  bool is_brief = false;
};

void declare_compare(Arguments& arguments, CompareOptions& options) {
  arguments.file("MEASURED", options.measured, "CSV or JSON Lines");
  arguments.optional_file("PREDICTED", options.predicted,
                          "Simulated now if left out; an earlier measured file is a baseline");
  arguments.settings(options);
  arguments.output(options);
  arguments.simulator(options);
  arguments.tolerance(options.tolerance);
  arguments.flag("--exit-zero", options.exit_zero, "Exit 0 whatever the verdicts");
  arguments.flag("--brief", options.is_brief,
                 "One screen in place of the rows, unless --format, --columns or -o asks for them");
}

ExitCode run_compare(const CompareOptions& options) {
  const std::optional<double> tolerance = tolerance_of(options.tolerance);
  Context context(options);
  Plan measured = options.predicted.empty() ? context.plan_to_judge(options.measured)
                                            : context.plan_results_only(options.measured);
  if (std::ranges::none_of(measured.rows, [](const Row& row) {
        return rate_of(row) || row.outcome.time_us || row.outcome.latency_p50_us ||
               row.outcome.status;
      })) {
    throw InputError({options.measured},
                     "nothing to judge; expected measured rates in a column named gbps, latencies "
                     "in latency_p50_us, or time_us "
                     "for a collective");
  }
  const auto exit_code = [&](bool found) {
    return found && !options.exit_zero ? ExitCode::disagreed : ExitCode::fine;
  };
  const auto report = [&](std::span<const Row> rows, const std::string& summary, bool found) {
    context.write_with_summary(rows, outlier_summary(rows) + summary);
    return exit_code(found);
  };
  Plan second = options.predicted.empty() ? Plan{} : context.plan_results_only(options.predicted);
  if (is_baseline(second, measured)) {
    const Regressions regressions = find_regressions(measured, second, tolerance);
    return report(regressions.rows, regressions.summary, regressions.found);
  }
  if (std::ranges::any_of(second.rows, [](const Row& row) { return !row.outcome.status; })) {
    warn(printable(options.predicted) +
         ": rows without a status are taken for predictions; a baseline needs a column `status` "
         "that says `measured`");
  }
  const std::vector<Row> predicted =
      options.predicted.empty()
          ? predict_measured(measured, context.backend(), context.run_options())
          : std::move(second.rows);
  if (options.predicted.empty()) {
    assess_in_place(measured, predicted, context.backend(), tolerance);
  } else {
    compare_in_place(measured, predicted, tolerance);
  }
  const bool found = std::ranges::any_of(measured.rows, is_finding) ||
                     std::ranges::any_of(predicted, &Outcome::has_failed, &Row::outcome);
  if (options.is_brief && options.format.empty() && options.output.empty() &&
      options.columns.empty()) {
    context.show(brief_of(measured, context));
    return exit_code(found);
  }
  // A large file's text needs the room.
  measured.setups = std::vector<Setup>();
  return report(measured.rows, error_summary(measured.rows), found);
}

}  // namespace

Command compare_command() {
  return {{.name = "compare",
           .summary = "Give a verdict on each measured cell",
           .example = "measured.csv --tolerance 10"},
          declare_compare,
          run_compare};
}

}  // namespace wiretwin::cli
