#include "hw/host/interface.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <ifaddrs.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

#include "hw/host/posix.h"
#include "hw/host/shaper.h"
#include "model/base/error.h"
#include "model/base/text.h"

namespace wiretwin::hw {
namespace {

struct InterfaceAddress {
  std::string interface;
  std::string address;
};

std::vector<InterfaceAddress> ipv4_addresses() {
  ifaddrs* first = nullptr;
  checked(getifaddrs(&first), "listing the interfaces");
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, freeifaddrs);
  std::vector<InterfaceAddress> all;
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr != nullptr && each->ifa_addr->sa_family == AF_INET) {
      std::array<char, INET_ADDRSTRLEN> text{};
      inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(each->ifa_addr)->sin_addr,
                text.data(), text.size());
      all.push_back({each->ifa_name, text.data()});
    }
  }
  return all;
}

/// Through ioctl rather than sysfs, which may show another namespace's interfaces.
std::optional<ifreq> ask(const std::string& name, unsigned long question, void* data = nullptr) {
  const Descriptor handle(checked(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), "socket"));
  ifreq request{};
  name.copy(request.ifr_name, IFNAMSIZ - 1);
  request.ifr_data = static_cast<char*>(data);
  return ioctl(handle.get(), question, &request) == 0 ? std::optional(request) : std::nullopt;
}

/// An ethtool request of `Header` and a tail of `count` entries of `size` bytes. Returns the tail.
template <class Header>
std::vector<char> ask_for_list(const std::string& name, const Header& header, std::size_t count,
                               std::size_t size) {
  std::vector<char> buffer(sizeof header + count * size);
  std::memcpy(buffer.data(), &header, sizeof header);
  if (!ask(name, SIOCETHTOOL, buffer.data())) {
    return {};
  }
  buffer.erase(buffer.begin(), buffer.begin() + sizeof header);
  return buffer;
}

}  // namespace

Interface Interface::named(const std::string& name) {
  if (if_nametoindex(name.c_str()) == 0) {
    throw HostError(fmt::format("there is no interface {} in this namespace; `ip link` lists them",
                                in_quotes(name)));
  }
  return Interface(name);
}

Interface Interface::with_address(const std::string& address) {
  const auto all = ipv4_addresses();
  const auto found = std::ranges::find(all, address, &InterfaceAddress::address);
  if (found != all.end()) {
    return Interface(found->interface);
  }
  if (address.starts_with("127.")) {
    return named("lo");
  }
  throw HostError(fmt::format(
      "no interface in this namespace has the address {}; `ip address` lists them", address));
}

std::string Interface::address() const {
  const auto all = ipv4_addresses();
  const auto found = std::ranges::find(all, name_, &InterfaceAddress::interface);
  return found == all.end() ? "" : found->address;
}

Facts Interface::facts() const {
  Facts facts;
  if (const auto answer = ask(name_, SIOCGIFMTU)) {
    facts.mtu = Bytes{answer->ifr_mtu};
  }
  // A virtual device reports a speed too, but that one limits nothing.
  ethtool_drvinfo driver{.cmd = ETHTOOL_GDRVINFO};
  ask(name_, SIOCETHTOOL, &driver);
  const auto device = std::filesystem::path("/sys/bus/pci/devices") / driver.bus_info;
  if (driver.bus_info[0] != '\0' && std::filesystem::exists(device)) {
    add_pcie_facts(device, facts);
    ethtool_cmd link{.cmd = ETHTOOL_GSET};
    const auto megabits =
        ask(name_, SIOCETHTOOL, &link) ? static_cast<int>(ethtool_cmd_speed(&link)) : 0;
    if (megabits > 0) {
      facts.link = Rate::gbps(megabits / 1e3);
    }
  }
  if (const auto shaped = shaped_rate(if_nametoindex(name_.c_str()))) {
    facts.link = std::min(*shaped, facts.link.value_or(*shaped));
  }
  return facts;
}

void Interface::check_running() const {
  const auto answer = ask(name_, SIOCGIFFLAGS);
  if (!answer || (answer->ifr_flags & IFF_RUNNING) == 0) {
    throw std::runtime_error(fmt::format("the link of {} is down", name_));
  }
}

std::optional<Count> Interface::driver_counter(const std::string& counter) const {
  ethtool_drvinfo driver{.cmd = ETHTOOL_GDRVINFO};
  if (!ask(name_, SIOCETHTOOL, &driver)) {
    return std::nullopt;
  }
  // The kernel writes as many as the driver has by then, whatever was asked for.
  const std::size_t room = 2 * std::size_t{driver.n_stats};
  const auto names =
      ask_for_list(name_, ethtool_gstrings{ETHTOOL_GSTRINGS, ETH_SS_STATS, driver.n_stats}, room,
                   ETH_GSTRING_LEN);
  const auto values =
      ask_for_list(name_, ethtool_stats{ETHTOOL_GSTATS, driver.n_stats}, room, sizeof(Count));
  for (std::size_t i = 0; i < driver.n_stats && !names.empty() && !values.empty(); ++i) {
    if (std::strncmp(&names[i * ETH_GSTRING_LEN], counter.c_str(), ETH_GSTRING_LEN) == 0) {
      Count value = 0;
      std::memcpy(&value, &values[i * sizeof value], sizeof value);
      return value;
    }
  }
  return std::nullopt;
}

std::optional<Pause> Interface::pause() const {
  ethtool_pauseparam settings{.cmd = ETHTOOL_GPAUSEPARAM};
  if (!ask(name_, SIOCETHTOOL, &settings)) {
    return std::nullopt;
  }
  return Pause{.sends = settings.tx_pause != 0, .obeys = settings.rx_pause != 0};
}

std::optional<Rate> Interface::fastest_link() const {
  // The first answer only tells how many words a mask has, as a negative number.
  ethtool_link_settings link{.cmd = ETHTOOL_GLINKSETTINGS};
  if (!ask(name_, SIOCETHTOOL, &link) || link.link_mode_masks_nwords >= 0) {
    return std::nullopt;
  }
  link.link_mode_masks_nwords = static_cast<std::int8_t>(-link.link_mode_masks_nwords);
  const std::size_t words = static_cast<std::uint8_t>(link.link_mode_masks_nwords);
  // Three masks follow, and the first is what the port supports.
  const auto masks = ask_for_list(name_, link, 3 * words, sizeof(std::uint32_t));
  const auto names = ask_for_list(name_, ethtool_gstrings{ETHTOOL_GSTRINGS, ETH_SS_LINK_MODES},
                                  32 * words, ETH_GSTRING_LEN);
  double megabits = 0;
  for (std::size_t mode = 0; mode < 32 * words && !masks.empty() && !names.empty(); ++mode) {
    std::uint32_t word = 0;
    std::memcpy(&word, &masks[mode / 32 * sizeof word], sizeof word);
    if (((word >> (mode % 32)) & 1U) != 0) {
      // A name such as `200000baseCR4/Full` starts with its rate.
      megabits = std::max(megabits, std::strtod(&names[mode * ETH_GSTRING_LEN], nullptr));
    }
  }
  return megabits > 0 ? std::optional(Rate::gbps(megabits / 1e3)) : std::nullopt;
}

void add_pcie_facts(const std::filesystem::path& device, Facts& facts) {
  constexpr std::array kGigatransfers{2.5, 5.0, 8.0, 16.0, 32.0, 64.0};
  const auto* const speed = std::ranges::find(
      kGigatransfers, read_value<double>(device / "current_link_speed").value_or(0));
  const Count lanes = read_value<Count>(device / "current_link_width").value_or(0);
  if (speed != kGigatransfers.end() && lanes >= 1 && lanes <= 32) {
    facts.pcie_gen = speed - kGigatransfers.begin() + 1;
    facts.pcie_lanes = lanes;
  }
}

}  // namespace wiretwin::hw
