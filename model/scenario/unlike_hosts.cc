#include "model/scenario/unlike_hosts.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/base/text.h"
#include "model/network/topology.h"

namespace wiretwin {

const NamedDescriptions& descriptions_of(const Cell& cell) {
  if (!cell.descriptions) {
    throw InputError("this cell names further platforms or profiles; resolve it with a Catalog");
  }
  return *cell.descriptions;
}

std::vector<std::string> host_platforms(const Cell& cell) {
  const Count nics = cell.is_collective() ? cell.ranks : cell.hosts;
  std::vector<std::string> names(static_cast<std::size_t>(nics), cell.platform);
  if (!cell.sender_platform.empty()) {
    const std::vector<bool> senders = sending_hosts(cell);
    for (std::size_t host = 0; host < names.size(); ++host) {
      names[host] = senders[host] ? cell.sender_platform : cell.platform;
    }
  }
  if (cell.topology_file) {
    for (const auto& [host, own] : cell.topology_file->platforms) {
      names[static_cast<std::size_t>(host)] = own.name;
    }
  }
  return names;
}

std::string unfit_for_port(const Cell& cell, bool receives) {
  if (receives || cell.is_collective() || cell.direction != Direction::one_way) {
    return "is only a port, which can send but not receive";
  }
  return cell.transport == Transport::tcp
             ? "is only a port, which has no TCP; use dpdk, udp or roce"
             : "";
}

void check_senders(const Cell& cell) {
  for (const std::string setting : {"sender_platform", "sender_link_gbps"}) {
    if (!has_setting(cell, setting)) {
      continue;
    }
    if (cell.hosts == 1) {
      throw SettingError(
          "hosts", fmt::format("1 is a loop on one machine, but {} needs 2 or more", setting));
    }
    if (std::ranges::count(sending_hosts(cell), true) == 0) {
      throw SettingError(
          setting,
          "every host that sends also receives here; describe the hosts in a topology file");
    }
  }
}

void check_hosts(const Cell& cell, const Platform& platform) {
  if (!cell.descriptions && !platform.node.port_only && cell.sender_link == Rate{}) {
    return;
  }
  check_senders(cell);
  const std::vector<std::string> names = host_platforms(cell);
  const std::vector<bool> senders = cell.is_collective() || cell.hosts == 1
                                        ? std::vector<bool>(names.size())
                                        : sending_hosts(cell);
  for (std::size_t host = 0; host < names.size(); ++host) {
    const bool is_usual = names[host] == cell.platform;
    if (!(is_usual ? platform : descriptions_of(cell).platforms.at(names[host])).node.port_only) {
      continue;
    }
    const std::string problem = unfit_for_port(cell, !senders[host]);
    if (problem.empty()) {
      continue;
    }
    if (cell.topology_file && cell.topology_file->platforms.contains(static_cast<Count>(host))) {
      throw InputError(cell.topology_file->platforms.at(static_cast<Count>(host)).where,
                       fmt::format("{} {}; give it another platform, or choose other traffic",
                                   in_quotes(cell.topology_file->names[host]), problem));
    }
    throw SettingError(is_usual ? "platform" : "sender_platform",
                       fmt::format("{} {}{}", in_quotes(names[host]), problem,
                                   is_usual ? "; name it as sender_platform" : ""));
  }
}

}  // namespace wiretwin
