#include "hw/doctor/doctor.h"

#include "cli/commands.h"
#include "cli/context.h"
#include "hw/control/hardware.h"
#include "hw/control/worker_process.h"
#include "hw/host/this_machine.h"

namespace wiretwin::cli {
namespace {

struct DoctorOptions : RowOptions {
  std::string root = "/";
  bool describe = false;
};

void declare(Arguments& arguments, DoctorOptions& options) {
  arguments.output(options);
  arguments.flag("--describe", options.describe,
                 "Print a first platform file for this machine, in place of the checks");
  arguments.text("--root", "FOLDER", options.root, "Examine a copy of some machine's sys and proc");
}

ExitCode run(const DoctorOptions& options) {
  if (options.describe && !options.format.empty()) {
    throw InputError("--describe writes YAML, and takes no --format");
  }
  Context context(options);
  const hw::HostState host = hw::read_host_state(options.root);
  if (options.describe) {
    context.output().write(hw::describe_machine(host.platform, host.cores, host.nics));
    return ExitCode::fine;
  }
  const auto check_worker = [](Transport transport) {
    hw::check_starts(hw::worker_for(transport));
  };
  const auto findings =
      hw::examine(host, context.catalog(), context.backend(), {check_worker, hw::gpu_plugin});
  context.show(hw::format_findings(findings, context.format()));
  return ExitCode::fine;
}

}  // namespace

Command doctor_command() {
  return {{.name = "doctor",
           .summary = "Say what this host can run, and what will slow it; changes nothing",
           .example = "--format csv"},
          declare,
          run};
}

}  // namespace wiretwin::cli
