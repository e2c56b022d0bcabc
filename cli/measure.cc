#include <fmt/format.h>

#include "analysis/campaign/merge.h"
#include "analysis/fleet/fleet.h"
#include "analysis/outliers.h"
#include "cli/commands.h"
#include "cli/context.h"
#include "cli/fleet_options.h"
#include "hw/fleet/survey.h"
#include "hw/host/this_machine.h"
#include "hw/runner/plan_runner.h"
#include "model/base/text.h"

namespace wiretwin::cli {
namespace {

struct MeasureOptions : ScenarioOptions {
  FleetOptions fleet;
  std::string warm_up;
  std::string timeout;
  bool check_payload = false;
  bool resume = false;
  bool pending = false;
};

void declare_measure(Arguments& arguments, MeasureOptions& options) {
  arguments.scenario(options);
  declare_fleet(arguments, options.fleet);
  arguments.text("--warm-up", "SECONDS", options.warm_up,
                 "Untimed traffic first; a tenth of the duration by default, from 0.1 to 1");
  arguments.text("--timeout", "SECONDS", options.timeout,
                 "For each cell; its own length and 30 more by default");
  arguments.flag("--check-payload", options.check_payload, "Write and verify every byte");
  arguments.flag("--resume", options.resume, "Keep what -o's file has measured, and run the rest");
  arguments.flag("--pending", options.pending, "Run only a campaign's pending and deferred cells");
}

std::optional<Duration> duration_flag(const std::string& name, const std::string& text,
                                      double least) {
  if (text.empty()) {
    return std::nullopt;
  }
  return from_seconds(std::get<double>(Domain::real(least, 1e6, Unit::seconds).parse(name, text)));
}

hw::HardwareOptions hardware_options(const MeasureOptions& options, hw::Endpoints endpoints) {
  return {.endpoints = std::move(endpoints),
          .warm_up = duration_flag("--warm-up", options.warm_up, 0),
          .timeout = duration_flag("--timeout", options.timeout, 1e-3),
          .check_payload = options.check_payload};
}

void show_progress(std::size_t index, std::size_t total, const Row& row) {
  const Outcome& outcome = row.outcome;
  const Figure rate = rate_of(row);
  tell(fmt::format("[{}/{}] {} {} B{}: {}{}\n", index + 1, total, name_of(row.cell.transport),
                   row.cell.payload.count(),
                   outcome.src_host.empty()
                       ? ""
                       : printable(", " + outcome.src_host + " to " + outcome.dst_host),
                   rate ? fmt::format("{:.4g} Gb/s", *rate) : "no figure",
                   outcome.note.empty() ? "" : " (" + printable(outcome.note) + ")"));
}

void show_skipped(std::size_t index, std::size_t total, const std::exception& error) {
  tell(fmt::format("[{}/{}] still waiting: {}\n", index + 1, total, printable(error.what())));
}

hw::PlanOutput output_of(const MeasureOptions& options, const Context& context) {
  if (options.resume && (!context.output().replaces() || context.format() == Format::table)) {
    throw InputError("--resume needs -o with a CSV or JSON Lines file");
  }
  const bool may_share =
      !options.shard.empty() && context.output().replaces() && context.format() != Format::table;
  return {context.output(),
          context.format(),
          options.resume ? std::optional(options.output) : std::nullopt,
          show_progress,
          show_skipped,
          may_share ? std::optional(options.output) : std::nullopt,
          context.style()};
}

Plan cells_of(const MeasureOptions& options, Context& context) {
  if (!options.pending) {
    return context.plan_run(options);
  }
  if (is_same_file(options.file, options.output)) {
    throw InputError(
        "--pending: -o would replace the campaign with a part of it; write another file, and merge "
        "the two");
  }
  return waiting_rows(context.plan_run(options));
}

ExitCode exit_code_of(const hw::MeasuredPlan& measured) {
  constexpr std::array kByShortfall{ExitCode::fine, ExitCode::disagreed, ExitCode::host_lacks,
                                    ExitCode::timed_out};
  return measured.signal ? static_cast<ExitCode>(128 + *measured.signal)
                         : kByShortfall.at(static_cast<std::size_t>(measured.shortfall));
}

ExitCode run_measure(const MeasureOptions& options) {
  hw::Endpoints endpoints = endpoints_of(options.fleet, options.output);
  if (options.fleet.print_plan) {
    Output(options.output)
        .write(hw::format_rounds(rounds_of(options.fleet, endpoints.hosts).rounds));
    return ExitCode::fine;
  }
  if (!options.trace.empty() && endpoints.is_any_remote()) {
    throw InputError(
        "--trace: other hosts have clocks of their own, so only this one can be traced");
  }
  const hw::Machine machine = hw::read_machine();
  RowOptions here = static_cast<const RowOptions&>(options);
  here.assignments = hw::as_run_here(options.assignments, machine,
                                     hw::recognise_platform("/", hw::read_nics("/")), endpoints);
  Context context(here);
  const Plan cells = cells_of(options, context);
  if (options.pending && cells.rows.empty()) {
    tell("No cell is pending or deferred, so nothing was run or written\n");
    return ExitCode::fine;
  }
  const std::optional<hw::FleetRun> fleet = fleet_run(options.fleet, cells, endpoints.hosts);
  if (fleet && (options.pending || !options.loss_free.empty() || !options.trace.empty())) {
    throw InputError(
        "--pending, --loss-free, --max-loss and --trace take one pair of ends; name them with "
        "--endpoints, in place of a fleet");
  }
  hw::HardwareOptions settings = hardware_options(options, std::move(endpoints));
  hw::survey(settings.endpoints);
  const hw::Hardware hardware(settings, machine);
  const hw::MeasuredPlan measured =
      hw::measure_plan({.cells = cells,
                        .fleet = fleet,
                        .hardware = hardware,
                        .backend = context.searching(hardware, options.loss_free),
                        .search = options.loss_free,
                        .file = options.file,
                        .skips_what_cannot_run = options.pending},
                       output_of(options, context));
  if (measured.signal) {
    tell("wiretwin: interrupted; the finished cells are kept\n");
  }
  context.write_trace(measured.rows);
  if (!fleet) {
    tell(outlier_summary(measured.rows));
  } else if (!measured.signal) {
    tell(format_fleets(
        judge_fleets(measured.rows, context.catalog(), context.backend(), context.run_options()),
        width_of(stderr)));
  }
  return exit_code_of(measured);
}

}  // namespace

Command measure_command() {
  return {{.name = "measure",
           .summary = "Run the same cells with real traffic",
           .example = "--set transport=tcp,udp --set duration_s=2"},
          declare_measure,
          run_measure};
}

}  // namespace wiretwin::cli
