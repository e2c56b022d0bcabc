#include <fmt/format.h>

#include <filesystem>

#include "analysis/campaign/merge.h"
#include "analysis/outliers.h"
#include "cli/commands.h"
#include "cli/context.h"
#include "hw/control/hardware.h"
#include "hw/control/host_file.h"
#include "model/row_log.h"
#include "model/text.h"
#include "model/yaml_tree.h"

namespace wiretwin::cli {
namespace {

struct MeasureOptions : ScenarioOptions {
  std::string endpoints;
  std::string host_file;
  std::string launcher;
  std::string warm_up;
  std::string timeout;
  bool check_payload = false;
  bool resume = false;
  bool pending = false;
};

void declare(Arguments& arguments, MeasureOptions& options) {
  arguments.scenario(options);
  arguments.text("--endpoints", "FILE", options.endpoints,
                 "This machine's devices; loopback or memif without it");
  arguments.text("--hostfile", "FILE", options.host_file, "A fleet's hosts, one on each line");
  arguments.text("--launcher", "NAME", options.launcher, "ssh, srun, netns or local");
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

hw::Endpoints endpoints_of(const MeasureOptions& options) {
  hw::LaunchOptions launch;
  if (!options.launcher.empty()) {
    launch.launcher = hw::parse_launcher("--launcher", options.launcher);
  }
  if (!options.host_file.empty()) {
    return {.hosts = hw::read_host_file(read_text_file(options.host_file, hw::kHostFileSizeLimit),
                                        launch)};
  }
  return options.endpoints.empty()
             ? hw::Endpoints{}
             : hw::read_endpoints(read_text_file(options.endpoints, kYamlSizeLimit), launch);
}

hw::HardwareOptions hardware_options(const MeasureOptions& options) {
  return {.endpoints = endpoints_of(options),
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
  fmt::print(stderr, "[{}/{}] {} {} B: {}{}\n", index + 1, total, name_of(row.cell.transport),
             row.cell.payload.count(),
             outcome.gbps ? fmt::format("{:.4g} Gb/s", *outcome.gbps) : "no figure",
             outcome.note.empty() ? "" : " (" + printable(outcome.note) + ")");
}

/// Throws InputError or HostError if a cell cannot run here.
void check_all(const MeasureOptions& options, const Plan& plan, const hw::Hardware& hardware) {
  for (std::size_t i = 0; i < plan.setups.size(); ++i) {
    located({fmt::format("{}cell {}", options.file.empty() ? "" : options.file + ": ", i + 1)},
            [&] { hardware.check(plan.setups[i]); });
  }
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

ExitCode run(const MeasureOptions& options) {
  const hw::Machine machine = hw::read_machine();
  // A row says what really ran, whatever the scenario was written for.
  MeasureOptions here = options;
  here.assignments.insert(here.assignments.end(),
                          {"platform=" + machine.platform, "software=wiretwin"});
  Context context(here);
  const Plan plan = options.pending ? waiting_cells(options, context) : context.plan_run(options);
  const hw::Hardware hardware(hardware_options(options), machine);
  if (!options.pending) {
    check_all(options, plan, hardware);
  } else if (plan.rows.empty()) {
    fmt::print(stderr, "No cell is pending or deferred, so nothing was run or written\n");
    return ExitCode::fine;
  }
  const Backend& backend = context.searching(hardware, options.loss_free);
  RowLog log(plan, context.output(), context.format(), options.loss_free);
  if (options.resume) {
    log.resume(earlier_rows(options, context));
  }

  ExitCode code = ExitCode::fine;
  try {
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
  } catch (const hw::Interrupted& interrupted) {
    fmt::print(stderr, "wiretwin: interrupted; the finished cells are kept\n");
    code = static_cast<ExitCode>(128 + interrupted.signal());
  } catch (const HostError&) {
    log.finish();
    throw;
  }
  log.finish();
  context.write_trace(log.rows());
  fmt::print(stderr, "{}", outlier_summary(log.rows()));
  return code;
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
