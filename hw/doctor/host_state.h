// What `doctor` looks at. Reading it changes nothing and sends nothing.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "hw/host/cores.h"
#include "hw/host/interface.h"
#include "hw/host/machine.h"
#include "hw/host/pci.h"

namespace wiretwin::hw {

/// What an interface's driver tells, and sysfs does not.
struct PortSettings {
  std::optional<Pause> pause;
  std::optional<Rate> fastest_link;
  std::optional<Count> discards;  ///< Packets that met a full buffer in the NIC.
};

struct RdmaPort {
  std::string device;
  std::filesystem::path folder;
  bool is_active = false;
  bool is_ethernet = false;
  std::optional<int> gid;  ///< The first for RoCE v2 with an IPv4 address.
};

struct KernelMessage {
  double seconds = 0;  ///< Since the boot.
  std::string text;
};

struct HostState {
  bool is_spark() const { return platform == kSpark; }

  std::filesystem::path root;  ///< For the settings that a single file holds.
  std::string platform;
  std::vector<PhysicalCore> cores;
  std::vector<PciDevice> nics;
  std::vector<PciDevice> gpus;
  std::vector<RdmaPort> rdma_ports;
  std::map<std::string, PortSettings> port_settings;  ///< By interface.
  std::multimap<std::string, std::string> subnets;    ///< IPv4, by interface.
  std::vector<KernelMessage> kernel_log;              ///< Empty if the user may not read it.
};

/// `root` is `/`, or a copy of some machine's `sys` and `proc`. Throws InputError and HostError.
HostState read_host_state(const std::filesystem::path& root);

}  // namespace wiretwin::hw
