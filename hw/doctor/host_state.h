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
#include "hw/host/pfc.h"

namespace wiretwin::hw {

/// What an interface's driver tells, and sysfs does not.
struct PortSettings {
  bool has_pfc() const { return pfc && pfc->priorities.any(); }

  std::optional<Pause> pause;
  std::optional<Rate> fastest_link;
  std::optional<Count> discards;  ///< Packets that met a full buffer in the NIC.
  std::optional<Pfc> pfc;
};

struct RdmaPort {
  std::string device;
  std::filesystem::path folder;
  bool is_active = false;
  bool is_ethernet = false;
  std::optional<int> gid;  ///< The first for RoCE v2 with an IPv4 address.
  std::string interface;
  Bytes mtu;  ///< Its interface's; zero if that is not in this namespace.
  std::map<std::string, Count> counters;
  std::map<std::string, Count> earlier_counters;  ///< From the start of a watch.
};

struct KernelMessage {
  double seconds = 0;  ///< Since the boot.
  std::string text;
};

struct HostState {
  bool is_spark() const { return platform == kSpark; }
  PortSettings settings_of(const std::string& interface) const;

  std::filesystem::path root;  ///< For the settings that a single file holds.
  std::string platform;
  std::vector<PhysicalCore> cores;
  std::vector<PciDevice> nics;
  std::vector<PciDevice> gpus;
  std::vector<RdmaPort> rdma_ports;
  std::map<std::string, PortSettings> port_settings;  ///< By interface.
  std::multimap<std::string, std::string> subnets;    ///< IPv4, by interface.
  std::vector<KernelMessage> kernel_log;              ///< Empty if the user may not read it.
  std::optional<Duration> watched;  ///< The time between two readings of the RDMA counters.
  Count traffic_class = 0;          ///< The one that `measure` would use for RoCE.
};

/// `root` is `/`, or a copy of some machine's `sys` and `proc`. Throws InputError and HostError.
HostState read_host_state(const std::filesystem::path& root);

/// Ends a watch that began when the state was read.
void read_counters_again(HostState& host, Duration watched);

}  // namespace wiretwin::hw
