#include "hw/doctor/host_state.h"

#include <fcntl.h>

#include <array>
#include <cstdlib>
#include <sstream>

#include "hw/host/posix.h"
#include "hw/host/rdma_counters.h"
#include "hw/host/sysfs.h"
#include "hw/host/this_machine.h"
#include "model/base/error.h"

namespace wiretwin::hw {
namespace {

namespace fs = std::filesystem;

std::optional<int> ipv4_gid_of(const fs::path& port) {
  std::optional<int> first;
  for (const fs::path& gid : entries_of(port / "gids")) {
    if (read_line(gid).starts_with("0000:0000:0000:0000:0000:ffff:") &&
        read_line(port / "gid_attrs/types" / gid.filename()) == "RoCE v2") {
      const auto index = static_cast<int>(std::strtol(gid.filename().c_str(), nullptr, 10));
      first = std::min(index, first.value_or(index));
    }
  }
  return first;
}

/// The card's own if it has one, because a GID may name a VLAN, which has no PFC of its own.
std::string interface_of(const fs::path& device, const fs::path& port) {
  for (const fs::path& interface : entries_of(device / "device/net")) {
    if (std::to_string(read_value<Count>(interface / "dev_port").value_or(0) + 1) ==
        port.filename()) {
      return interface.filename();
    }
  }
  return read_line(port / "gid_attrs/ndevs/0");
}

std::map<std::string, Count> counters_of(const fs::path& root, const fs::path& port) {
  std::map<std::string, Count> counters;
  if (root == "/") {
    counters = read_rdma_counters(port.parent_path().parent_path().filename(),
                                  static_cast<std::uint32_t>(std::stoul(port.filename())));
  }
  for (const char* folder : {"counters", "hw_counters"}) {
    for (const fs::path& file : entries_of(port / folder)) {
      if (const auto value = read_value<Count>(file); value && *value >= 0) {
        counters[file.filename()] = *value;
      }
    }
  }
  return counters;
}

std::vector<RdmaPort> read_rdma_ports(const fs::path& root) {
  std::vector<RdmaPort> ports;
  for (const fs::path& device : entries_of(root / "sys/class/infiniband")) {
    for (const fs::path& port : entries_of(device / "ports")) {
      const std::string interface = interface_of(device, port);
      const auto mtu = read_value<Count>(root / "sys/class/net" / interface / "mtu");
      ports.push_back({.device = device.filename(),
                       .folder = port,
                       .is_active = read_line(port / "state").ends_with("ACTIVE"),
                       .is_ethernet = read_line(port / "link_layer") == "Ethernet",
                       .gid = ipv4_gid_of(port),
                       .interface = interface,
                       .mtu = Bytes{mtu.value_or(0)},
                       .counters = counters_of(root, port)});
    }
  }
  return ports;
}

/// The routes that need no gateway.
std::multimap<std::string, std::string> read_subnets(const fs::path& root) {
  std::multimap<std::string, std::string> subnets;
  for (const std::string& line : read_lines(root / "proc/net/route")) {
    const std::vector<std::string> words = words_of(line);
    if (words.size() > 7 && words[2] == "00000000") {
      subnets.emplace(words[0], words[1] + "/" + words[7]);
    }
  }
  return subnets;
}

/// Each record is `priority,sequence,microseconds,flags;text`. A stream would wait for more.
std::vector<KernelMessage> read_kernel_log(const fs::path& root) {
  constexpr std::size_t kLongestLog = 1 << 25;
  const Descriptor log(open((root / "dev/kmsg").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  std::string text;
  std::array<char, 8192> record{};
  for (ssize_t size = 0;
       text.size() < kLongestLog && (size = read(log.get(), record.data(), record.size())) > 0;) {
    text.append(record.data(), static_cast<std::size_t>(size));
  }
  std::vector<KernelMessage> messages;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t time = line.find(',', line.find(',') + 1);
    if (const std::size_t end = line.find(';'); end != std::string::npos && time < end) {
      messages.push_back({std::strtod(&line[time + 1], nullptr) / 1e6, line.substr(end + 1)});
    }
  }
  return messages;
}

PortSettings ask_driver(const std::string& name) {
  try {
    const Interface interface = Interface::named(name);
    return {interface.pause(), interface.fastest_link(),
            interface.driver_counter("rx_discards_phy"), read_pfc(name)};
  } catch (const HostError&) {
    return {};  // This sysfs was mounted in another network namespace.
  }
}

std::map<std::string, PortSettings> ask_drivers(const HostState& host) {
  std::map<std::string, PortSettings> settings;
  for (const PciDevice& nic : host.nics) {
    for (const NetworkPort& port : nic.ports) {
      settings[port.name] = ask_driver(port.name);
    }
  }
  for (const RdmaPort& port : host.rdma_ports) {
    if (!settings.contains(port.interface)) {
      settings[port.interface] = ask_driver(port.interface);
    }
  }
  return settings;
}

}  // namespace

PortSettings HostState::settings_of(const std::string& interface) const {
  const auto asked = port_settings.find(interface);
  return asked == port_settings.end() ? PortSettings{} : asked->second;
}

HostState read_host_state(const fs::path& root) {
  if (entries_of(root / "sys/devices/system/cpu/cpu0/topology").empty() && root != "/") {
    throw InputError({root},
                     "expected a copy of a machine's sys and proc, with sys/devices/system/cpu");
  }
  HostState host{.root = root,
                 .platform = recognise_platform(root, read_nics(root)),
                 .cores = read_cores(root),
                 .nics = read_nics(root),
                 .gpus = read_gpus(root),
                 .rdma_ports = read_rdma_ports(root),
                 .subnets = read_subnets(root),
                 .kernel_log = read_kernel_log(root)};
  if (host.is_spark()) {
    std::erase_if(host.nics, [](const PciDevice& nic) { return !nic.is_connectx(); });
  }
  if (root == "/") {
    host.port_settings = ask_drivers(host);
  }
  return host;
}

void read_counters_again(HostState& host, Duration watched) {
  host.watched = watched;
  for (RdmaPort& port : host.rdma_ports) {
    port.earlier_counters = std::exchange(port.counters, counters_of(host.root, port.folder));
  }
}

}  // namespace wiretwin::hw
