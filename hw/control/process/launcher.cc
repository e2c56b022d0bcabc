#include "hw/control/process/launcher.h"

#include <fmt/format.h>

#include <filesystem>

#include "hw/protocol/threads.h"
#include "model/base/error.h"
#include "model/quoting/escape.h"

namespace wiretwin::hw {
namespace {

namespace fs = std::filesystem;

/// The remote end prints a marker before it becomes the program, and this end passes on only what
/// follows. Both `exec`, so that signals and exit codes are those of ssh and of the program.
constexpr const char* kPrintMarker = R"(echo wiretwin-starts; exec "$@")";
constexpr const char* kSkipToMarker =
    R"(exec "$@" > >(while IFS= read -r line && [[ $line != *wiretwin-starts ]]; do )"
    R"(printf '%s\n' "$line" >&2; done; exec cat))";

CommandWords joined(CommandWords first, const CommandWords& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Host keys are checked as the user's configuration says; in batch mode, doubt is a refusal.
CommandWords through_ssh(const Endpoint& endpoint, const CommandWords& program) {
  CommandWords command{"ssh",
                       "-T",
                       "-oBatchMode=yes",
                       "-oConnectTimeout=8",
                       "-oServerAliveInterval=5",
                       "-oClearAllForwardings=yes",
                       "-oRemoteCommand=none"};
  if (!endpoint.ssh_config.empty()) {
    command = joined(command, {"-F", endpoint.ssh_config});
  }
  return joined(command, {"--", endpoint.name, "exec " + shell_arguments(program)});
}

/// Steps overlap, because a node may hold several workers at once. A step has all that its job has,
/// but a job has one CPU unless it asks for more.
CommandWords through_srun(const Endpoint& endpoint, const CommandWords& program, Needs needs) {
  CommandWords command{"srun",
                       "--quiet",
                       "--nodes=1",
                       "--ntasks=1",
                       "--ntasks-per-node=1",
                       "--overlap",
                       "--whole",
                       "--mpi=none",
                       "--immediate=20",
                       "--job-name=wiretwin",
                       "--nodelist=" + endpoint.name};
  if (!endpoint.is_in_allocation) {
    command.push_back(fmt::format("--cpus-per-task={}", needs.cores));
  }
  if (!endpoint.is_in_allocation && needs.gpu) {
    command.emplace_back("--gpus-per-node=1");
  }
  return joined(command, program);
}

/// Beside this program once installed, and in its backend's folder of Bazel's output before that.
std::string installed(const std::string& file, const std::string& backend, std::string_view needs) {
  const fs::path here = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& folder : {here, here.parent_path() / "hw" / backend}) {
    if (fs::exists(folder / file)) {
      return folder / file;
    }
  }
  throw HostError(fmt::format(
      "{} is not beside wiretwin. Install {}, then run ./bazelw build //:wiretwin", file, needs));
}

std::string backend_of(Transport transport) {
  return std::string(is_socket(transport) ? "socket" : name_of(transport));
}

}  // namespace

CommandWords command_on(const Endpoint& endpoint, CommandWords program, Needs needs) {
  if (!endpoint.network_namespace.empty()) {
    program = joined({"ip", "netns", "exec", endpoint.network_namespace}, program);
  }
  if (!endpoint.is_remote()) {
    return program;
  }
  program = joined({"/bin/sh", "-c", kPrintMarker, "sh"}, program);
  // Without --norc, a bash whose input is a socket reads the user's start-up file.
  return joined({"bash", "--norc", "-c", kSkipToMarker, "wiretwin"},
                endpoint.launcher == Launcher::ssh ? through_ssh(endpoint, program)
                                                   : through_srun(endpoint, program, needs));
}

CommandWords worker_command(const Endpoint& endpoint, const Job& job) {
  const Cell& cell = job.cell;
  // A relative folder gains `./`, so that none looks like an option.
  const std::string worker =
      endpoint.worker_folder.empty()
          ? worker_for(cell.transport)
          : (fs::path(".") / endpoint.worker_folder / ("wiretwin-" + backend_of(cell.transport)))
                .string();
  return command_on(
      endpoint, {worker},
      {busy_threads(cell, job.is_near),
       cell.has_workload() && job.receives() && cell.workload_device == WorkloadDevice::gpu});
}

std::string worker_for(Transport transport) {
  const std::string backend = backend_of(transport);
  const std::string_view package =
      transport == Transport::dpdk ? "libdpdk-dev and pkg-config" : "libibverbs-dev";
  return installed("wiretwin-" + backend, backend, is_socket(transport) ? "libboost-dev" : package);
}

std::string gpu_plugin() {
  return installed("libwiretwin-gpu.so", "gpu", "the CUDA Toolkit, 12.9 or later");
}

}  // namespace wiretwin::hw
