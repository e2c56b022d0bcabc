// Where each end of a cell runs. This belongs to the machines, so it is kept out of scenarios.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hw/protocol/messages.h"
#include "model/base/files.h"

namespace wiretwin::hw {

enum class Launcher { local, netns, ssh, srun };

/// Throws SettingError for `name`.
Launcher parse_launcher(std::string_view name, std::string_view text);

/// What a host said of itself before the first cell. Empty if it was not asked.
struct HostSurvey {
  std::string problem;  ///< Why nothing could be started there.
  std::string kernel;
  std::string network;  ///< Equal for hosts that share a loopback interface.
  /// Those that sockets might use, where none is named. They can choose only if there is one.
  std::vector<std::string> addresses;
};

struct Endpoint {
  /// Whether its cores, devices and clock may be other than this machine's.
  bool is_remote() const { return launcher == Launcher::ssh || launcher == Launcher::srun; }

  std::string name;  ///< As rows call the host. Empty for this machine.
  Launcher launcher = Launcher::local;
  std::string ssh_config;
  std::string worker_folder;  ///< By default the workers have the path that they have here.
  std::string network_namespace;
  std::vector<int> cores;
  /// With none, traffic within one host stays on loopback or memif.
  std::vector<Port> rails;
  HostSurvey survey;
  bool is_in_allocation = false;  ///< Whether srun makes a step there, and not a job.
};

struct Endpoints {
  bool are_two_hosts() const { return near.name != far.name; }
  bool is_any_remote() const { return near.is_remote() || far.is_remote(); }

  Endpoint near;
  Endpoint far;
  /// A fleet, in the order of its host file. A collective's ranks take them in that order.
  std::vector<Endpoint> hosts;
};

/// What the command line says of every named host.
struct LaunchOptions {
  std::optional<Launcher> launcher;
  bool is_in_allocation = false;
  std::string ssh_config;
  std::string worker_folder;
};

/// Completes a named host. Unless the options say otherwise, `localhost` is started directly, and
/// others by srun inside a Slurm allocation and by ssh outside one. Throws SettingError.
void choose_launcher(Endpoint& host, const LaunchOptions& options);

/// Both throw SettingError.
void set_namespace(Endpoint& endpoint, const std::string& name);
void set_port_value(Port& port, std::string_view key, const std::string& text);

/// Throws InputError.
Endpoints read_endpoints(const TextFile& file, const LaunchOptions& options = {});

}  // namespace wiretwin::hw
