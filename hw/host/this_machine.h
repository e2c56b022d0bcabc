// A first description of the machine that wiretwin runs on, as a platform file.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "hw/host/cores.h"
#include "hw/host/pci.h"
#include "model/scenario/catalog.h"

namespace wiretwin::hw {

inline constexpr std::string_view kThisMachine = "this-machine";
/// The same without the NIC, whose link and bus do not limit loopback or memif. It suits measured
/// rows that have no `link_gbps`.
inline constexpr std::string_view kThisMachineLoopback = "this-machine-loopback";

/// The built-in platform that is nearest: by the firmware's name, or for an x86 server by the PCI
/// id of the first of its NICs. `root` holds `sys`.
std::string recognise_platform(const std::filesystem::path& root, std::span<const PciDevice> nics);

/// Whether it stands for many machines, which differ in their cores and slots.
bool is_server_platform(std::string_view platform);

/// One machine's platform stays as it is. A server's gets these cores, and the first of these NICs.
std::string describe_machine(std::string_view platform, std::span<const PhysicalCore> cores,
                             std::span<const PciDevice> nics);

/// Builds in both. `root`, which holds `sys` and `proc`, is read only if something names one.
void add_this_machine(Catalog& catalog, const std::filesystem::path& root = "/");

}  // namespace wiretwin::hw
