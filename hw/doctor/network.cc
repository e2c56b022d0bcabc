// The NICs' PCIe links and interfaces.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "hw/doctor/checks.h"
#include "model/network/wire.h"
#include "model/quoting/escape.h"

namespace wiretwin::hw {
namespace {

constexpr Bytes kJumboMtu{9000};
/// The least at which RoCE uses its largest packets.
constexpr Bytes kFullRoceMtu{4200};

Changes shaped(PcieShape shape) {
  return {number("pcie_gen", shape.gen), number("pcie_lanes", shape.lanes)};
}

/// The Spark's NIC is soldered, so what the chip could do elsewhere is no measure.
PcieShape expected_shape(const Examination& exam, const PciDevice& nic, PcieShape trained) {
  const PcieSpec& spec = exam.platform().pcie;
  return exam.host.is_spark() ? PcieShape{spec.gen, spec.lanes} : nic.capable.value_or(trained);
}

std::string bus_fix(const Examination& exam, const PciDevice& nic, PcieShape expected) {
  if (exam.host.is_spark()) {
    return "Power the machine off and on with the cable in, and update its firmware.";
  }
  if (nic.narrowest != nic.link) {
    return "A bridge above the card is the narrow part: use a slot that the CPU serves directly.";
  }
  if (nic.slot && nic.slot->rate() < expected.rate()) {
    return fmt::format("The slot gives at most {}: move the card to a {} slot.", nic.slot->text(),
                       expected.text());
  }
  return fmt::format(
      "Reseat the card, and check the slot's speed and bifurcation in the firmware. "
      "`sudo lspci -vv -s {}` shows LnkSta.",
      nic.address);
}

void check_bus(Examination& exam, const PciDevice& nic, PcieShape shape) {
  const PcieShape expected = expected_shape(exam, nic, shape);
  const NetworkPort* const port = live_port(nic);
  const Rate wire = port != nullptr ? port->link.value_or(Rate{}) : Rate{};
  const std::string carries =
      fmt::format("carries {:.0f} Gb/s before its overheads", shape.rate().in_gbps());
  if (shape.rate() < expected.rate()) {
    const auto cost = exam.cost(exam.bulk_through(nic), shaped(expected));
    const bool is_enough = wire > Rate{} && cost && cost->gain < wire * 0.01;
    exam.add(
        {is_enough ? Severity::note : Severity::warning, "pcie", nic.address,
         fmt::format("The link is {}, not {}, and {}. {}", shape.text(), expected.text(), carries,
                     is_enough ? "That is enough for one port at its present rate."
                               : "This limits bytes, not packets: large packets are lost "
                                 "first, and more cores will not help."),
         bus_fix(exam, nic, expected), cost});
  } else if (shape.rate() < wire && !exam.host.is_spark()) {
    exam.add({Severity::warning, "pcie", nic.address,
              fmt::format("The link is at its best, {}, but {}: less than the cable's {} Gb/s.",
                          shape.text(), carries, wire.in_gbps()),
              "Drive the card's other PCIe link too, if it has one; more cores will not help.",
              exam.cost(exam.bulk_through(nic), shaped({5, 16}))});
  } else {
    exam.add(
        {Severity::ok, "pcie", nic.address, fmt::format("{}, which {}.", shape.text(), carries)});
  }
}

void check_power(Examination& exam) {
  const auto& log = exam.host.kernel_log;
  const auto warning = std::ranges::find_if(log, [](const KernelMessage& message) {
    return message.text.find("insufficient power") != std::string::npos;
  });
  if (exam.host.is_spark()) {
    exam.add({Severity::harmless, "pcie", "ConnectX-7",
              "The driver's warning of insufficient power on a 27W slot limits nothing."});
  } else if (warning != log.end()) {
    exam.add({Severity::warning, "pcie", "power", "The kernel says: " + warning->text,
              "Move the card to a slot that supplies more power."});
  }
}

void check_read_requests(Examination& exam, const PciDevice& nic) {
  const Bytes modelled = exam.platform().pcie.max_read_request;
  if (nic.max_read_request && *nic.max_read_request < modelled) {
    exam.add({Severity::note, "pcie", nic.address,
              fmt::format("Its largest read request is {} B. The platform's figures are for {} B, "
                          "so sending may be slower than predicted.",
                          nic.max_read_request->count(), modelled.count()),
              fmt::format("Predict with --set pcie.max_read_request={}. Or, with Secure Boot off, "
                          "raise it: sudo setpci -s {} CAP_EXP+8.w=5000:7000",
                          nic.max_read_request->count(), nic.address)});
  }
}

void check_interrupts(Examination& exam, const PciDevice& nic) {
  if (nic.interrupt_cores.size() != 1 || exam.host.cores.size() < 4 || !nic.link) {
    return;
  }
  exam.add({Severity::warning, "interrupts", nic.address,
            fmt::format("Core {} takes them all, so it does every socket's receive work.",
                        *nic.interrupt_cores.begin()),
            "Run irqbalance, or spread /proc/irq/*/smp_affinity_list over several cores.",
            exam.cost(joined(exam.bulk_of("tcp", kibibytes(128)),
                             {number("pairs", 4), number("nic.interrupt_cores", 1)}),
                      {number("nic.interrupt_cores", 4)})});
}

void check_rate(Examination& exam, const PciDevice& nic, const NetworkPort& port, Rate link,
                const PortSettings& settings) {
  const Rate best =
      exam.host.is_spark() ? exam.platform().nic.link : settings.fastest_link.value_or(link);
  const std::string limit =
      fmt::format("A figure above {} Gb/s did not cross this cable", link.in_gbps());
  if (link >= best) {
    exam.add({Severity::ok, "link", port.name, fmt::format("{} Gb/s.", link.in_gbps())});
    return;
  }
  const Count rails = exam.host.is_spark() ? exam.platform().pcie.rails : 1;
  exam.add(
      {Severity::warning, "link", port.name,
       fmt::format("{} Gb/s, where the port can do {}. {}.", link.in_gbps(), best.in_gbps(), limit),
       fmt::format("Check the cable's rating and the far port's speed: `sudo ethtool -m {0}`, "
                   "`ethtool {0}`.",
                   shell_word(port.name)),
       exam.cost(joined(exam.bulk_through(nic), {number("rails", rails), number("pairs", rails)}),
                 {{"link_gbps", best.in_gbps()}})});
}

void check_mtu(Examination& exam, const PciDevice& nic, const NetworkPort& port) {
  if (port.mtu >= kFullRoceMtu) {
    exam.add({Severity::ok, "mtu", port.name, fmt::format("{}.", port.mtu.count())});
    return;
  }
  // Smaller frames cost the wire more, and sockets' cores too.
  const Count rails = exam.host.is_spark() ? exam.platform().pcie.rails : 1;
  const Changes fix{number("mtu", kJumboMtu.count())};
  const auto bulk = exam.cost(
      joined(exam.bulk_through(nic), {number("rails", rails), number("pairs", rails)}), fix);
  const auto tcp = exam.cost(joined(exam.bulk_through(nic), {{"transport", "tcp"}}), fix);
  exam.add(
      {nic.link ? Severity::warning : Severity::note, "mtu", port.name,
       fmt::format("{}, which keeps DPDK's packets small and RoCE's at {} B.", port.mtu.count(),
                   roce_mtu(port.mtu).count()),
       fmt::format("sudo ip link set {} mtu {}, and the same at the far end and in any switch.",
                   shell_word(port.name), kJumboMtu.count()),
       tcp && (!bulk || tcp->gain > bulk->gain) ? tcp : bulk});
}

void check_pause(Examination& exam, const NetworkPort& port, const PortSettings& settings) {
  const std::string discards =
      settings.discards > 0 ? fmt::format(" The NIC has discarded {} packets at its full buffer.",
                                          settings.discards.value_or(0))
                            : "";
  if (settings.has_pfc()) {
    exam.add({discards.empty() ? Severity::ok : Severity::warning, "pause", port.name,
              "PFC takes the place of pause frames for the whole port." + discards,
              discards.empty() ? "" : "Check that the traffic uses a priority that has PFC."});
  } else if (!settings.pause) {
    exam.add({Severity::note, "pause", port.name,
              "Its pause settings could not be read." + discards,
              fmt::format("ethtool -a {}", shell_word(port.name))});
  } else if (settings.pause->sends && settings.pause->obeys) {
    exam.add({discards.empty() ? Severity::ok : Severity::warning, "pause", port.name,
              "Pause frames are on both ways." + discards,
              discards.empty() ? "" : "Turn them on at the far end or in the switch too."});
  } else {
    exam.add({discards.empty() ? Severity::note : Severity::warning, "pause", port.name,
              fmt::format("Pause frames are rx {}, tx {}. Unless PFC is on, a full buffer drops "
                          "packets, and RoCE must send them again.{}",
                          settings.pause->obeys ? "on" : "off",
                          settings.pause->sends ? "on" : "off", discards),
              fmt::format("Check PFC with `dcb pfc show dev {0}`; without it, `sudo ethtool -A {0} "
                          "rx on tx on` at both ends.",
                          shell_word(port.name))});
  }
}

void check_port(Examination& exam, const PciDevice& nic, const NetworkPort& port) {
  if (!port.has_carrier) {
    const bool is_spare = std::ranges::any_of(exam.host.nics, live_port);
    exam.add({is_spare ? Severity::note : Severity::warning, "link", port.name,
              port.is_up ? "No carrier." : "The interface is down.",
              port.is_up ? "To use it, check the cable and the far port."
                         : fmt::format("sudo ip link set {} up", shell_word(port.name))});
    return;
  }
  const PortSettings settings = exam.host.settings_of(port.name);
  if (port.link && nic.link) {
    check_rate(exam, nic, port, *port.link, settings);
  } else {
    exam.add(
        {Severity::ok, "link", port.name, "Up, with no rate that limits it; it may be virtual."});
  }
  check_mtu(exam, nic, port);
  if (nic.link) {
    check_pause(exam, port, settings);
  }
}

void check_subnets(Examination& exam) {
  std::map<std::string, std::string> first_in;
  for (const PciDevice& nic : exam.host.nics) {
    for (const NetworkPort& port : nic.ports) {
      const auto [begin, end] = exam.host.subnets.equal_range(port.name);
      const bool is_shared =
          port.has_carrier && std::any_of(begin, end, [&](const auto& entry) {
            return first_in.emplace(entry.second, port.name).first->second != port.name;
          });
      if (is_shared) {
        exam.add({Severity::warning, "rails", port.name,
                  "It shares a subnet with another fast interface, so the kernel may send both "
                  "interfaces' traffic through one.",
                  "Give each interface a subnet of its own."});
      }
    }
  }
}

}  // namespace

void check_buses(Examination& exam) {
  std::set<std::string> rails;
  for (const PciDevice& nic : exam.host.nics) {
    if (nic.narrowest && rails.insert(nic.rail()).second) {
      check_bus(exam, nic, *nic.narrowest);
      check_read_requests(exam, nic);
      check_interrupts(exam, nic);
    }
  }
  if (rails.empty() && !exam.host.is_spark()) {
    exam.add({Severity::note, "pcie", "NIC",
              exam.host.nics.empty() ? "There is no wired NIC on the PCI bus."
                                     : "The NIC states no PCIe link, as in a virtual machine.",
              "Figures measured here tell of the cores, and not of a bus or a cable."});
  }
  check_power(exam);
}

void check_ports(Examination& exam) {
  for (const PciDevice& nic : exam.host.nics) {
    for (const NetworkPort& port : nic.ports) {
      check_port(exam, nic, port);
    }
    if (nic.ports.empty()) {
      exam.add({Severity::note, "link", nic.address,
                fmt::format("It has no interface here, so its link is unchecked. Its driver is {}.",
                            nic.driver.empty() ? "missing" : nic.driver),
                "If it is in a namespace, run `sudo ip netns exec NAME wiretwin doctor`."});
    }
  }
  check_subnets(exam);
}

}  // namespace wiretwin::hw
