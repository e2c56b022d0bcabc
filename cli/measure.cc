#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "analysis/campaign/merge.h"
#include "analysis/outliers.h"
#include "cli/commands.h"
#include "cli/context.h"
#include "cli/fleet_measure.h"
#include "hw/control/hardware.h"
#include "hw/fleet/survey.h"
#include "model/row_log.h"
#include "model/text.h"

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

void declare(Arguments& arguments, MeasureOptions& options) {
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

std::vector<Row> earlier_rows(const MeasureOptions& options, const Context& context) {
  if (!context.output().replaces() || context.format() == Format::table) {
    throw InputError("--resume needs -o with a CSV or JSON Lines file");
  }
  const bool exists =
      std::filesystem::exists(options.output) && !std::filesystem::is_empty(options.output);
  return exists ? read_results(read_text_file(options.output, kResultsSizeLimit)).rows
                : std::vector<Row>{};
}

void show_progress(std::size_t index, std::size_t total, const Row& row) {
  const Outcome& outcome = row.outcome;
  const Figure rate = rate_of(row);
  fmt::print(stderr, "[{}/{}] {} {} B{}: {}{}\n", index + 1, total, name_of(row.cell.transport),
             row.cell.payload.count(),
             outcome.src_host.empty()
                 ? ""
                 : printable(", " + outcome.src_host + " to " + outcome.dst_host),
             rate ? fmt::format("{:.4g} Gb/s", *rate) : "no figure",
             outcome.note.empty() ? "" : " (" + printable(outcome.note) + ")");
}

/// Throws InputError or HostError if a cell cannot run here.
void check_all(const MeasureOptions& options, const Plan& plan, const hw::Hardware& hardware,
               const std::optional<hw::FleetRun>& fleet) {
  for (std::size_t i = 0; i < plan.setups.size(); ++i) {
    located({fmt::format("{}cell {}", options.file.empty() ? "" : options.file + ": ", i + 1)},
            [&] { fleet ? fleet->check(i, hardware) : hardware.check(plan.setups[i]); });
  }
}

/// A row says what really ran, whatever the scenario was written for. Only the user can say what
/// other machines are.
MeasureOptions as_run_here(MeasureOptions options, const hw::Machine& machine,
                           const hw::Endpoints& endpoints) {
  const bool is_remote =
      endpoints.is_any_remote() || std::ranges::any_of(endpoints.hosts, &hw::Endpoint::is_remote);
  std::vector<std::string>& assignments = options.assignments;
  assignments.insert(is_remote ? assignments.begin() : assignments.end(),
                     "platform=" + machine.platform);
  assignments.emplace_back("software=wiretwin");
  return options;
}

Plan waiting_cells(const MeasureOptions& options, Context& context) {
  if (is_same_file(options.file, options.output)) {
    throw InputError(
        "--pending: -o would replace the campaign with a part of it; write another file, and merge "
        "the two");
  }
  return waiting_rows(context.plan_run(options));
}

/// A campaign's cell that this host cannot run goes on waiting, and holds up no other.
std::optional<Row> run_waiting_row(const Plan& plan, std::size_t index, const Backend& backend) {
  const auto skip = [&](const std::exception& error) {
    fmt::print(stderr, "[{}/{}] still waiting: {}\n", index + 1, plan.rows.size(),
               printable(error.what()));
    return std::nullopt;
  };
  try {
    return run_row(plan, index, backend);
  } catch (const SettingError& error) {
    return skip(error);
  } catch (const HostError& error) {
    return skip(error);
  }
}

ExitCode code_for(const std::optional<Row>& row) {
  if (!row) {
    return ExitCode::host_lacks;
  }
  if (row->outcome.status == Status::timeout) {
    return ExitCode::timed_out;
  }
  return row->outcome.has_failed() ? ExitCode::disagreed : ExitCode::fine;
}

/// Runs the rows that the log lacks.
ExitCode run_rows(const MeasureOptions& options, const Plan& plan, const Backend& backend,
                  RowLog& log) {
  ExitCode code = ExitCode::fine;
  for (std::size_t i = 0; i < plan.rows.size(); ++i) {
    if (!log.is_done(i)) {
      const std::optional<Row> row =
          options.pending ? run_waiting_row(plan, i, backend) : run_row(plan, i, backend);
      if (row) {
        show_progress(i, plan.rows.size(), *row);
        log.add(i, *row);
      }
      code = std::max(code, code_for(row));
    }
  }
  return code;
}

ExitCode run_rounds(const hw::FleetRun& fleet, const hw::Hardware& hardware, RowLog& log) {
  ExitCode code = ExitCode::fine;
  fleet.run(
      hardware, [&](std::size_t i) { return log.is_done(i); },
      [&](std::span<const std::size_t> indices, std::span<const Row> rows) {
        for (std::size_t i = 0; i < rows.size(); ++i) {
          show_progress(indices[i], fleet.plan().rows.size(), rows[i]);
          code = std::max(code, code_for(rows[i]));
        }
        log.add(indices, rows);
      });
  return code;
}

struct Results {
  ExitCode code = ExitCode::fine;
  std::vector<Row> rows;
  bool is_whole = true;
};

Results measure(const MeasureOptions& options, const Plan& cells,
                const std::optional<hw::FleetRun>& fleet, const hw::Hardware& hardware,
                Context& context) {
  if (!options.pending) {
    check_all(options, cells, hardware, fleet);
  }
  const Backend& backend = context.searching(hardware, options.loss_free);
  RowLog log(fleet ? fleet->plan() : cells, context.output(), context.format(),
             fleet ? fleet->identity() : options.loss_free);
  if (options.resume) {
    log.resume(earlier_rows(options, context));
  }
  Results results;
  try {
    results.code =
        fleet ? run_rounds(*fleet, hardware, log) : run_rows(options, cells, backend, log);
  } catch (const hw::Interrupted& interrupted) {
    fmt::print(stderr, "wiretwin: interrupted; the finished cells are kept\n");
    results = {.code = static_cast<ExitCode>(128 + interrupted.signal()), .is_whole = false};
  } catch (const HostError&) {
    log.finish();
    throw;
  }
  log.finish();
  results.rows = log.rows();
  return results;
}

ExitCode run(const MeasureOptions& options) {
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
  Context context(as_run_here(options, machine, endpoints));
  const Plan cells = options.pending ? waiting_cells(options, context) : context.plan_run(options);
  if (options.pending && cells.rows.empty()) {
    fmt::print(stderr, "No cell is pending or deferred, so nothing was run or written\n");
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
  const Results results = measure(options, cells, fleet, hw::Hardware(settings, machine), context);
  context.write_trace(results.rows);
  if (!fleet) {
    fmt::print(stderr, "{}", outlier_summary(results.rows));
  } else if (results.is_whole) {
    fmt::print(stderr, "{}", fleet_summary(results.rows, context));
  }
  return results.code;
}

}  // namespace

Command measure_command() {
  return {{.name = "measure",
           .summary = "Run the same cells with real traffic",
           .example = "--set transport=tcp,udp --set duration_s=2"},
          declare,
          run};
}

}  // namespace wiretwin::cli
