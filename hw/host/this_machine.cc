#include "hw/host/this_machine.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "hw/host/machine.h"
#include "hw/host/sysfs.h"

namespace wiretwin::hw {
namespace {

/// The clock of the core at which profiles give their costs.
constexpr double kReferenceGhz = 3.9;
constexpr std::string_view kServerPrefix = "x86-cx";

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
  const bool is_infiniband = !nics.empty() && nics.front().is_infiniband;
  return (is_infiniband ? line("layer", "infiniband", "spec", "its PCI class") : "") +
         (link ? line("link", fmt::format("{} Gb/s", link->in_gbps()), "spec", "sysfs") : "") +
         (interrupt_cores > 0
              ? line("interrupt_cores", interrupt_cores, "spec", "its interrupts' affinities")
              : line("interrupt_cores", std::min<Count>(cores, 1024), "estimated", "every core"));
}

std::optional<int> connectx_of(std::span<const PciDevice> nics) {
  return nics.empty() ? std::nullopt : nics.front().connectx_generation();
}

}  // namespace

std::string recognise_platform(const std::filesystem::path& root, std::span<const PciDevice> nics) {
  const std::string named = read_machine(root / "sys").platform;
  const bool is_x86 =
      read_line(root / "sys/devices/system/cpu/modalias").starts_with("cpu:type:x86");
  const std::optional<int> generation = connectx_of(nics);
  return named == kUnknownPlatform && is_x86 && generation
             ? fmt::format("{}{}", kServerPrefix, *generation)
             : named;
}

bool is_server_platform(std::string_view platform) {
  return platform == kUnknownPlatform || platform.starts_with(kServerPrefix);
}

std::string describe_machine(std::string_view platform, std::span<const PhysicalCore> cores,
                             std::span<const PciDevice> nics) {
  const std::string heading = fmt::format("version: 1\nbase: {}\n", platform);
  if (!is_server_platform(platform)) {
    return heading + "description: Recognised by the name that its firmware gives\n";
  }
  const std::optional<int> generation =
      platform == kUnknownPlatform ? connectx_of(nics) : std::nullopt;
  return heading + "description: A first description, from its cores, PCIe links and NIC\n" +
         (generation ? fmt::format("parts: [connectx-{}]\n", *generation) : "") +
         section("cpu", cpu_lines(cores)) + section("pcie", pcie_lines(nics)) +
         section("nic", nic_lines(nics, std::ssize(cores)));
}

void add_this_machine(Catalog& catalog, const std::filesystem::path& root) {
  for (const std::string_view name : {kThisMachine, kThisMachineLoopback}) {
    catalog.add_lazy_platform(std::string(name), [=] {
      const std::vector<PciDevice> nics =
          name == kThisMachine ? read_nics(root) : std::vector<PciDevice>{};
      return describe_machine(recognise_platform(root, nics), read_cores(root), nics);
    });
  }
}

}  // namespace wiretwin::hw
