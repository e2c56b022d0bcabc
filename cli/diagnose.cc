#include "analysis/diagnose/diagnose.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/compare.h"
#include "analysis/fleet/fleet.h"
#include "analysis/rules/format.h"
#include "analysis/rules/row_metrics.h"
#include "analysis/rules/superbench.h"
#include "cli/commands.h"
#include "cli/context.h"
#include "model/base/wrap.h"

namespace wiretwin::cli {

namespace {

struct DiagnoseOptions : RowOptions {
  std::string measured;
  std::string tolerance;
  std::string rules;
  std::string baseline;
  bool output_all = false;
  bool exit_zero = false;
};

void declare_diagnose(Arguments& arguments, DiagnoseOptions& options) {
  arguments.file("MEASURED", options.measured, "Results, or another tool's print-out");
  arguments.settings(options);
  arguments.output(options);
  arguments.simulator(options);
  arguments.tolerance(options.tolerance);
  arguments.text("--rules", "FILE", options.rules,
                 "Judge each node by SuperBench's rules; --format also takes json and md");
  arguments.text("--baseline", "FILE", options.baseline,
                 "For the rules: SuperBench's baseline, or rows; by default, the model");
  arguments.flag("--output-all", options.output_all, "With --rules, list the good nodes too");
  arguments.flag("--exit-zero", options.exit_zero, "Exit 0 whatever is found");
}

/// `measured` is empty for SuperBench's results.
rules::Baseline read_baseline(const std::string& path, const Plan& measured, Context& context) {
  const TextFile file = context.read(path);
  if (rules::is_superbench_file(file)) {
    return rules::read_superbench_baseline(file);
  }
  if (measured.rows.empty()) {
    throw InputError({path}, "expected one JSON object, with a number for each metric");
  }
  return rules::baseline_of(measured.rows, context.plan_results_only(file).rows,
                            file.name + ", whose rows must have the same settings");
}

ExitCode check_rules(const DiagnoseOptions& options) {
  if (!options.tolerance.empty()) {
    throw InputError("--tolerance does not go with --rules, whose criteria set the marks");
  }
  if (!options.columns.empty()) {
    throw InputError("--columns does not go with --rules, whose table has a line for each finding");
  }
  const rules::VerdictFormat format = rules::verdict_format(options.format, options.output);
  RowOptions without_format = static_cast<const RowOptions&>(options);
  without_format.format.clear();
  Context context(without_format);
  const rules::RuleFile rule_file = rules::read_rules(context.read(options.rules));
  const TextFile file = context.read(options.measured);
  const bool is_superbench = rules::is_superbench_file(file);
  const Plan measured = is_superbench ? Plan{} : context.plan_results_only(file);
  const rules::NodeMetrics results = is_superbench ? rules::read_superbench_results(file)
                                                   : rules::results_of(measured.rows, file.name);
  if (is_superbench && !options.assignments.empty()) {
    throw InputError("--set: SuperBench's results have no settings");
  }
  rules::Baseline baseline;
  if (!options.baseline.empty()) {
    baseline = read_baseline(options.baseline, measured, context);
  } else if (!is_superbench && rule_file.needs_baseline()) {
    baseline = rules::predicted_baseline(measured, context.backend(), context.run_options());
  }
  const rules::Verdicts verdicts =
      rules::judge(results, rule_file, baseline,
                   options.output_all ? rules::Listing::all : rules::Listing::defective);
  std::ranges::for_each(verdicts.warnings, warn);
  context.output().write(
      fit_lines(rules::format_verdicts(verdicts, format),
                format == rules::VerdictFormat::table ? context.style().width : 0));
  tell(fmt::format("\nNodes: {} defective, {} passed{}\n", verdicts.defective, verdicts.passed,
                   options.baseline.empty() && !baseline.source.empty()
                       ? ". The baseline is " + baseline.source
                       : ""));
  return verdicts.defective > 0 && !options.exit_zero ? ExitCode::disagreed : ExitCode::fine;
}

ExitCode run_diagnose(const DiagnoseOptions& options) {
  if (!options.rules.empty()) {
    return check_rules(options);
  }
  if (!options.baseline.empty() || options.output_all) {
    throw InputError("--baseline and --output-all need --rules FILE");
  }
  const std::optional<double> tolerance = tolerance_of(options.tolerance);
  Context context(options);
  const Plan measured = context.plan_to_judge(options.measured);
  if (std::ranges::none_of(measured.rows, [](const Row& row) {
        const Outcome& outcome = row.outcome;
        return rate_of(row) || outcome.time_us || outcome.latency_p50_us || outcome.status;
      })) {
    throw InputError({options.measured},
                     "nothing to diagnose; expected measured rates in a column named gbps, or "
                     "latencies in latency_p50_us");
  }
  std::vector<Row> rows =
      diagnose(measured, context.backend(), tolerance, context.run_options()).rows;
  if (std::ranges::any_of(
          rows, [](const Row& row) { return row.cell.platform == "generic" && has_cause(row); })) {
    warn(
        "the platform `generic` is a guess at any machine, so a cause may be only the guess's "
        "error. `wiretwin calibrate` fits yours from a healthy run");
  }
  const std::vector<Fleet> fleets = examine_fleets(rows);
  add_fleet_causes(fleets, rows);
  if (context.format() == Format::table) {
    const TableStyle& style = context.style();
    context.show(
        preformatted(format_diagnoses(rows, style.width) + format_fleets(fleets, style.width),
                     style) +
        "\n" + format_styled_table(rows, style));
  } else {
    context.write(rows);
  }
  const auto causes = std::ranges::count_if(rows, has_cause);
  const auto unchecked = std::ranges::count_if(rows, [](const Row& row) {
    return !has_cause(row) && row.judgement.verdict == Verdict::unchecked;
  });
  tell(fmt::format("\nRows: {} at fault, {} with no fault found, {} unchecked\n", causes,
                   std::ssize(rows) - causes - unchecked, unchecked));
  const bool found = causes > 0 || std::ranges::any_of(rows, is_finding);
  return found && !options.exit_zero ? ExitCode::disagreed : ExitCode::fine;
}

}  // namespace

Command diagnose_command() {
  return {{.name = "diagnose",
           .summary = "Find the likely cause of each cell that disagrees, or check a fleet",
           .example = "measured.csv --set link_gbps=100"},
          declare_diagnose,
          run_diagnose};
}

}  // namespace wiretwin::cli
