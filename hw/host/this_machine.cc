#include "hw/host/this_machine.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "hw/host/machine.h"

namespace wiretwin::hw {
namespace {

/// The clock of the core at which profiles give their costs.
constexpr double kReferenceGhz = 3.9;

template <class T>
std::string line(std::string_view name, const T& value, std::string_view origin,
                 std::string_view source) {
  return fmt::format("  {}: {{value: {}, origin: {}, source: {}}}\n", name, value, origin, source);
}

std::string section(std::string_view name, const std::string& lines) {
  return lines.empty() ? "" : fmt::format("\n{}:\n{}", name, lines);
}

std::string speed_lines(std::span<const PhysicalCore> cores) {
  const PhysicalCore best = std::ranges::max(cores, {}, &PhysicalCore::strength);
  const PhysicalCore worst = std::ranges::min(cores, {}, &PhysicalCore::strength);
  const double speed = best.ghz.value_or(kReferenceGhz) / kReferenceGhz;
  const auto text = [](double value) { return fmt::format("{:.3g}", std::max(value, 0.01)); };
  return line("fast_speed", text(speed), "estimated",
              best.ghz ? fmt::format("a clock of {:.3g} GHz", *best.ghz) : "no clock is stated") +
         line("slow_speed", text(speed * worst.strength), "estimated",
              "the kernel's rating or the clock of the slowest core");
}

/// The model's clusters are all alike, so the cores are shared out over those that have fast ones.
std::string cpu_lines(std::span<const PhysicalCore> cores) {
  std::set<int> with_fast_cores;
  for (const PhysicalCore& core : cores) {
    if (core.is_fast()) {
      with_fast_cores.insert(core.cluster);
    }
  }
  const Count clusters = std::clamp<Count>(std::ssize(with_fast_cores), 1, 64);
  const Count fast = std::ranges::count_if(cores, &PhysicalCore::is_fast);
  const auto in_each = [&](Count all, Count least) {
    return std::clamp<Count>((all + clusters / 2) / clusters, least, 256);
  };
  return line("clusters", clusters, "spec", "hwloc") +
         line("fast_cores", in_each(fast, 1), "spec", "hwloc") +
         line("slow_cores", in_each(std::ssize(cores) - fast, 0), "spec", "hwloc") +
         speed_lines(cores);
}

std::string pcie_lines(std::span<const PciDevice> nics) {
  if (nics.empty()) {
    return {};
  }
  const PciDevice& nic = nics.front();
  if (!nic.narrowest) {
    return {};
  }
  std::set<std::string> rails;
  for (const PciDevice& other : nics) {
    if (other.model == nic.model) {
      rails.insert(other.rail());
    }
  }
  const std::string source = fmt::format("\"{}\"", nic.address);
  std::string lines = line("rails", std::min<Count>(std::ssize(rails), 16), "spec", "sysfs") +
                      line("gen", nic.narrowest->gen, "spec", source) +
                      line("lanes", nic.narrowest->lanes, "spec", source);
  if (nic.max_payload && nic.max_read_request) {
    lines += line("max_payload", nic.max_payload->count(), "spec", source) +
             line("max_read_request", nic.max_read_request->count(), "spec", source);
  }
  return lines;
}

std::string nic_lines(std::span<const PciDevice> nics, Count cores) {
  std::optional<Rate> link;
  Count interrupt_cores = 0;
  // A virtual device states a speed too, but that one limits nothing.
  if (!nics.empty() && nics.front().link) {
    for (const NetworkPort& port : nics.front().ports) {
      link = std::max(link, port.link);
    }
    interrupt_cores = std::min(std::ssize(nics.front().interrupt_cores), cores);
  }
  return (link ? line("link", fmt::format("{} Gb/s", link->in_gbps()), "spec", "sysfs") : "") +
         (interrupt_cores > 0
              ? line("interrupt_cores", interrupt_cores, "spec", "its interrupts' affinities")
              : line("interrupt_cores", std::min<Count>(cores, 1024), "estimated", "every core"));
}

}  // namespace

std::string describe_machine(std::string_view platform, std::span<const PhysicalCore> cores,
                             std::span<const PciDevice> nics) {
  const std::string heading = fmt::format("version: 1\nbase: {}\n", platform);
  if (platform != kUnknownPlatform) {
    return heading + "description: Recognised by the name that its firmware gives\n";
  }
  return heading + "description: A first description, from its cores, PCIe links and NIC\n" +
         section("cpu", cpu_lines(cores)) + section("pcie", pcie_lines(nics)) +
         section("nic", nic_lines(nics, std::ssize(cores)));
}

void add_this_machine(Catalog& catalog, const std::filesystem::path& root) {
  for (const std::string_view name : {kThisMachine, kThisMachineLoopback}) {
    catalog.add_lazy_platform(std::string(name), [=] {
      return describe_machine(read_machine(root / "sys").platform, read_cores(root),
                              name == kThisMachine ? read_nics(root) : std::vector<PciDevice>{});
    });
  }
}

}  // namespace wiretwin::hw
