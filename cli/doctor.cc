#include "hw/doctor/doctor.h"

#include <thread>

#include "cli/commands.h"
#include "cli/context.h"
#include "cli/fleet_options.h"
#include "hw/control/hardware.h"
#include "hw/control/process/worker_process.h"
#include "hw/first_run/first_run.h"
#include "hw/fleet/survey.h"
#include "hw/host/this_machine.h"

namespace wiretwin::cli {
namespace {

struct DoctorOptions : RowOptions {
  std::string root = "/";
  std::string watch;
  std::string endpoints;
  bool describe = false;
  bool tries = false;
};

void declare_doctor(Arguments& arguments, DoctorOptions& options) {
  arguments.output(options);
  arguments.flag("--try", options.tries,
                 "Then run each backend for a second; the output names no address or host");
  arguments.text("--endpoints", "FILE", options.endpoints,
                 "Where --try sends its traffic, and RoCE's traffic class; loopback by default");
  arguments.flag("--describe", options.describe,
                 "Print a first platform file for this machine, in place of the checks");
  arguments.text("--watch", "SECONDS", options.watch, "Tell which RDMA counters move in this time");
  arguments.text("--root", "FOLDER", options.root, "Examine a copy of some machine's sys and proc");
}

void watch_counters(hw::HostState& host, const std::string& flag) {
  const Duration time =
      from_seconds(std::get<double>(Domain::real(0.1, 3600, Unit::seconds).parse("--watch", flag)));
  if (host.rdma_ports.empty()) {
    warn("--watch: there is no RDMA port to watch");
    return;
  }
  std::this_thread::sleep_for(time);
  hw::read_counters_again(host, time);
}

ExitCode show_first_run(const hw::FirstRun& run, const DoctorOptions& options,
                        const Context& context) {
  const bool is_table = context.format() == Format::table;
  context.show(hw::format_findings(run.findings, context.format(), context.style()) +
               (is_table ? paragraphs(run.summary, context.style()) : ""));
  if (!is_table || !options.output.empty()) {
    tell(run.summary);
  }
  return run.has_failed ? ExitCode::disagreed : ExitCode::fine;
}

ExitCode run_doctor(const DoctorOptions& options) {
  if (options.describe && (!options.format.empty() || !options.watch.empty())) {
    throw InputError("--describe writes YAML, and takes no --format or --watch");
  }
  if (options.tries && (options.describe || options.root != "/")) {
    throw InputError("--try runs on this machine, and takes no --describe or --root");
  }
  hw::Endpoints endpoints = endpoints_of({.endpoints = options.endpoints}, options.output);
  Context context(options);
  hw::HostState host = hw::read_host_state(options.root);
  if (!endpoints.near.rails.empty()) {
    host.traffic_class = endpoints.near.rails.front().traffic_class;
  }
  if (options.describe) {
    context.output().write(hw::describe_machine(host.platform, host.cores, host.nics));
    return ExitCode::fine;
  }
  const auto check_worker = [](Transport transport) {
    hw::check_starts(hw::worker_for(transport));
  };
  if (!options.watch.empty()) {
    watch_counters(host, options.watch);
  }
  const auto findings =
      hw::examine(host, context.catalog(), context.backend(), {check_worker, hw::gpu_plugin});
  if (options.tries) {
    try {
      hw::survey(endpoints);
      return show_first_run(
          hw::try_backends(host, findings, endpoints, context.catalog(), context.backend()),
          options, context);
    } catch (const hw::Interrupted& interrupted) {
      return static_cast<ExitCode>(128 + interrupted.signal());
    }
  }
  context.show(hw::format_findings(findings, context.format(), context.style()));
  return ExitCode::fine;
}

}  // namespace

Command doctor_command() {
  return {{.name = "doctor",
           .summary = "Say what this host can run, and what will slow it; changes nothing",
           .example = "--try -o report.txt"},
          declare_doctor,
          run_doctor};
}

}  // namespace wiretwin::cli
