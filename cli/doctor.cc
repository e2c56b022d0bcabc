#include "hw/doctor/doctor.h"

#include <thread>

#include "cli/commands.h"
#include "cli/context.h"
#include "hw/control/hardware.h"
#include "hw/control/process/worker_process.h"
#include "hw/host/this_machine.h"

namespace wiretwin::cli {
namespace {

struct DoctorOptions : RowOptions {
  std::string root = "/";
  std::string watch;
  bool describe = false;
};

void declare_doctor(Arguments& arguments, DoctorOptions& options) {
  arguments.output(options);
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

ExitCode run_doctor(const DoctorOptions& options) {
  if (options.describe && (!options.format.empty() || !options.watch.empty())) {
    throw InputError("--describe writes YAML, and takes no --format or --watch");
  }
  Context context(options);
  hw::HostState host = hw::read_host_state(options.root);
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
  context.show(hw::format_findings(findings, context.format(), context.palette()));
  return ExitCode::fine;
}

}  // namespace

Command doctor_command() {
  return {{.name = "doctor",
           .summary = "Say what this host can run, and what will slow it; changes nothing",
           .example = "--format csv"},
          declare_doctor,
          run_doctor};
}

}  // namespace wiretwin::cli
