// What only a DGX Spark has: one NIC on two PCIe links, which is on the bus only with a cable.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "hw/doctor/checks.h"

namespace wiretwin::hw {
namespace {

/// By then any boot has found its NIC.
constexpr double kBootSeconds = 180;
/// What owners have measured after plugging the cable in, with RDMA and TCP alike.
constexpr int kHotPluggedGbps = 13;

void check_hot_plug(Examination& exam) {
  double probed = 0;
  for (const KernelMessage& message : exam.host.kernel_log) {
    if (message.text.starts_with("mlx5_core") &&
        message.text.find("firmware version") != std::string::npos) {
      probed = message.seconds;
    }
  }
  const std::string state = fmt::format(
      "A cable plugged into a running Spark can hold RDMA and TCP near {} Gb/s, with clean "
      "counters.",
      kHotPluggedGbps);
  const std::string fix = "reboot both ends with the cable in.";
  const bool came_up_again = std::ranges::any_of(exam.host.nics, [](const PciDevice& nic) {
    return std::ranges::any_of(nic.ports,
                               [](const NetworkPort& port) { return port.times_up > 1; });
  });
  if (probed > kBootSeconds) {
    exam.add({Severity::warning, "cable", "ConnectX-7",
              fmt::format("The NIC joined the bus {:.0f} minutes after the boot. {}", probed / 60,
                          state),
              "To clear that, " + fix});
  } else if (came_up_again || probed == 0) {
    exam.add({Severity::note, "cable", "ConnectX-7",
              fmt::format("{} {}",
                          came_up_again
                              ? "The link has come up more than once since the boot."
                              : "Only the kernel's log, as root, tells when the cable went in.",
                          state),
              "If you see that rate, " + fix});
  } else {
    exam.add({Severity::ok, "cable", "ConnectX-7", "It has been in since the boot."});
  }
}

/// `nics` are one cabled port's functions, one on each rail.
void check_rails_of_port(Examination& exam, const std::vector<const PciDevice*>& nics) {
  std::vector<std::string> ready;
  std::vector<std::string> idle;
  const PciDevice* live = nullptr;
  for (const PciDevice* nic : nics) {
    live = live_port(*nic) != nullptr ? nic : live;
    for (const NetworkPort& port : nic->ports) {
      (port.has_carrier && exam.host.subnets.contains(port.name) ? ready : idle)
          .push_back(port.name);
    }
  }
  if (live == nullptr) {
    return;
  }
  const std::string subject = fmt::format("port {}", live->address.back());
  const auto cost =
      exam.cost(joined(exam.bulk_through(*live), {number("pairs", 2)}), {number("rails", 2)});
  const std::string text =
      "One interface is one PCIe rail, which carries about half of a 200 Gb/s link however many "
      "streams there are.";
  if (idle.empty()) {
    exam.add({Severity::note, "rails", subject, text,
              fmt::format("Drive {} together (rails=2).", fmt::join(ready, " and ")), cost});
  } else {
    exam.add(
        {Severity::warning, "rails", subject,
         fmt::format("No link with an IPv4 address on {}. {}", fmt::join(idle, " or "), text),
         "Bring up both rails' interfaces, each in a subnet of its own, and drive them together "
         "(rails=2).",
         cost});
  }
}

}  // namespace

void check_spark(Examination& exam) {
  if (!exam.host.is_spark()) {
    return;
  }
  if (exam.host.nics.empty()) {
    exam.add({Severity::warning, "cable", "ConnectX-7",
              "It is not on the PCI bus, as is usual for a Spark with no cable in.",
              "Plug in a QSFP cable, and reboot both ends."});
    return;
  }
  check_hot_plug(exam);
  std::set<std::string> rails;
  std::map<char, std::vector<const PciDevice*>> by_port;
  for (const PciDevice& nic : exam.host.nics) {
    rails.insert(nic.rail());
    by_port[nic.address.back()].push_back(&nic);
  }
  if (std::ssize(rails) < exam.platform().pcie.rails) {
    exam.add({Severity::warning, "rails", "ConnectX-7",
              "Only one of its two PCIe links is on the bus.",
              "Power the machine off and on with the cable in.",
              exam.cost(joined(exam.bulk_through(exam.host.nics.front()), {number("pairs", 2)}),
                        {number("rails", 2)})});
    return;
  }
  for (const auto& [port, nics] : by_port) {
    check_rails_of_port(exam, nics);
  }
  exam.add(
      {Severity::note, "rails", "loops",
       "Traffic between the same port's two interfaces loops inside the NIC, and can show more "
       "than the cable carries.",
       "Loop from port 0 to port 1, and check that rx_packets_phy in `ethtool -S` moves."});
}

}  // namespace wiretwin::hw
