#include "hw/host/pci.h"

#include <fmt/format.h>
#include <linux/pci_regs.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "hw/host/posix.h"
#include "hw/host/sysfs.h"

namespace wiretwin::hw {
namespace {

namespace fs = std::filesystem;

constexpr std::array kGigatransfers{2.5, 5.0, 8.0, 16.0, 32.0, 64.0};
constexpr std::array<Count, 7> kWidths{1, 2, 4, 8, 12, 16, 32};
constexpr std::string_view kEthernetClass = "0x0200";
constexpr std::string_view kInfinibandClass = "0x0207";

/// From the PCI ID Repository: each model, its Ex or Dx form, and their virtual functions.
constexpr auto kConnectxIds = std::to_array<std::pair<std::string_view, int>>({{"0x1017", 5},
                                                                               {"0x1018", 5},
                                                                               {"0x1019", 5},
                                                                               {"0x101a", 5},
                                                                               {"0x101b", 6},
                                                                               {"0x101c", 6},
                                                                               {"0x101d", 6},
                                                                               {"0x1021", 7}});

/// `which` is `current` or `max`. A virtual or powered-down device states neither.
std::optional<PcieShape> shape_of(const fs::path& device, const std::string& which) {
  const auto* const speed = std::ranges::find(
      kGigatransfers, read_value<double>(device / (which + "_link_speed")).value_or(0));
  const Count lanes = read_value<Count>(device / (which + "_link_width")).value_or(0);
  if (speed == kGigatransfers.end() || std::ranges::count(kWidths, lanes) == 0) {
    return std::nullopt;
  }
  return PcieShape{speed - kGigatransfers.begin() + 1, lanes};
}

/// A device's folder lies inside those of the bridges above it.
std::optional<PcieShape> narrowest_above(fs::path device) {
  std::optional<PcieShape> narrowest;
  for (; fs::exists(device / "class"); device = device.parent_path()) {
    const auto shape = shape_of(device, "current");
    if (shape && (!narrowest || shape->rate() < narrowest->rate())) {
      narrowest = shape;
    }
  }
  return narrowest;
}

/// The Device Control register of its PCI Express capability.
std::optional<unsigned> device_control(const fs::path& device) {
  std::array<char, PCI_CFG_SPACE_SIZE> space{};
  if (!std::ifstream(device / "config", std::ios::binary).read(space.data(), space.size())) {
    return std::nullopt;
  }
  const auto byte = [&](unsigned at) -> unsigned {
    return static_cast<unsigned char>(space.at(at % space.size()));
  };
  unsigned at = byte(PCI_CAPABILITY_LIST);
  for (int hops = 0; at != 0 && hops < PCI_CFG_SPACE_SIZE / 4; ++hops) {
    if (byte(at) == PCI_CAP_ID_EXP) {
      return byte(at + PCI_EXP_DEVCTL) | (byte(at + PCI_EXP_DEVCTL + 1) << 8U);
    }
    at = byte(at + PCI_CAP_LIST_NEXT);
  }
  return std::nullopt;
}

Bytes transfer_size(unsigned code) { return Bytes{128 << std::min(code, 5U)}; }

std::set<int> interrupt_cores_of(const fs::path& root, const fs::path& device) {
  std::set<int> cores;
  for (const fs::path& irq : entries_of(device / "msi_irqs")) {
    cores.merge(
        parse_core_list(read_line(root / "proc/irq" / irq.filename() / "effective_affinity_list")));
  }
  return cores;
}

std::vector<NetworkPort> ports_of(const fs::path& root, const fs::path& device) {
  std::vector<NetworkPort> ports;
  for (const fs::path& entry : entries_of(root / "sys/class/net")) {
    if (std::error_code gone;
        !fs::canonical(entry, gone).string().starts_with(device.string() + "/")) {
      continue;
    }
    const double megabits = read_value<double>(entry / "speed").value_or(0);
    ports.push_back(
        {.name = entry.filename(),
         .is_up = (std::strtoul(read_line(entry / "flags").c_str(), nullptr, 16) & 1U) != 0,
         .has_carrier = read_value<int>(entry / "carrier") == 1,
         .link = megabits > 0 ? std::optional(Rate::gbps(megabits / 1e3)) : std::nullopt,
         .mtu = Bytes{read_value<Count>(entry / "mtu").value_or(0)},
         .times_up = read_value<Count>(entry / "carrier_up_count").value_or(0)});
  }
  return ports;
}

PciDevice read_device(const fs::path& root, const fs::path& entry) {
  const fs::path folder = fs::canonical(entry);
  std::error_code unbound;
  PciDevice device{.address = entry.filename(),
                   .model = read_line(folder / "vendor") + ":" + read_line(folder / "device"),
                   .driver = fs::read_symlink(folder / "driver", unbound).filename(),
                   .link = shape_of(folder, "current"),
                   .capable = shape_of(folder, "max"),
                   .slot = shape_of(folder.parent_path(), "max"),
                   .local_cores = parse_core_list(read_line(folder / "local_cpulist")),
                   .interrupt_cores = interrupt_cores_of(root, folder),
                   .ports = ports_of(root, folder),
                   .is_infiniband = read_line(folder / "class").starts_with(kInfinibandClass)};
  if (device.link) {
    device.narrowest = narrowest_above(folder);
  }
  if (const auto control = device_control(folder); control && device.link) {
    device.max_payload = transfer_size((*control & PCI_EXP_DEVCTL_PAYLOAD) >> 5U);
    device.max_read_request = transfer_size((*control & PCI_EXP_DEVCTL_READRQ) >> 12U);
  }
  return device;
}

std::vector<PciDevice> read_class(const fs::path& root,
                                  std::initializer_list<std::string_view> classes) {
  std::vector<PciDevice> devices;
  for (const fs::path& entry : entries_of(root / "sys/bus/pci/devices")) {
    const std::string code = read_line(entry / "class");
    if (std::ranges::any_of(classes, [&](auto prefix) { return code.starts_with(prefix); })) {
      devices.push_back(read_device(root, entry));
    }
  }
  return devices;
}

Rate capability_of(const PciDevice& nic) { return nic.capable ? nic.capable->rate() : Rate{}; }

Rate live_link_of(const PciDevice& nic) {
  Rate fastest;
  for (const NetworkPort& port : nic.ports) {
    fastest = std::max(fastest, port.link.value_or(Rate{}));
  }
  return fastest;
}

}  // namespace

Rate PcieShape::rate() const {
  const double coding = gen <= 2 ? 0.8 : 128.0 / 130;
  return Rate::gbps(kGigatransfers.at(static_cast<std::size_t>(gen - 1)) * coding *
                    static_cast<double>(lanes));
}

std::string PcieShape::text() const { return fmt::format("Gen{} x{}", gen, lanes); }

std::optional<int> PciDevice::connectx_generation() const {
  const auto* const found = std::ranges::find_if(
      kConnectxIds, [&](const auto& entry) { return model.ends_with(entry.first); });
  return is_connectx() && found != kConnectxIds.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<PciDevice> read_nics(const fs::path& root) {
  std::vector<PciDevice> nics = read_class(root, {kEthernetClass, kInfinibandClass});
  if (!nics.empty()) {
    const Rate best = capability_of(std::ranges::max(nics, {}, capability_of));
    std::erase_if(nics, [&](const PciDevice& nic) { return capability_of(nic) * 6 < best; });
  }
  std::ranges::stable_sort(nics, std::greater(), live_link_of);
  return nics;
}

std::vector<PciDevice> read_gpus(const fs::path& root) {
  std::vector<PciDevice> gpus = read_class(root, {"0x03"});
  std::erase_if(gpus, [](const PciDevice& gpu) { return !gpu.model.starts_with("0x10de"); });
  return gpus;
}

}  // namespace wiretwin::hw
