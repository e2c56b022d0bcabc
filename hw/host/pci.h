// The NICs and GPUs on the PCI bus, with their links and interfaces, from sysfs.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/base/units.h"

namespace wiretwin::hw {

struct PcieShape {
  /// One direction, after line coding.
  Rate rate() const;
  std::string text() const;  ///< Such as `Gen5 x4`.
  friend bool operator==(const PcieShape&, const PcieShape&) = default;

  Count gen = 0;
  Count lanes = 0;
};

struct NetworkPort {
  std::string name;
  bool is_up = false;
  bool has_carrier = false;
  std::optional<Rate> link;
  Bytes mtu;
  Count times_up = 0;  ///< How often its link has come up.
};

/// One PCI function. Each of a card's ports is usually one.
struct PciDevice {
  /// Equal for the functions behind one PCIe link.
  std::string rail() const { return address.substr(0, address.rfind(':')); }
  bool is_connectx() const { return model.starts_with("0x15b3"); }
  /// 5, 6 or 7 for a ConnectX of that generation, by its PCI id.
  std::optional<int> connectx_generation() const;

  std::string address;
  std::string model;  ///< Its vendor's and its own number.
  std::string driver;
  std::optional<PcieShape> link;       ///< As its own link is trained now.
  std::optional<PcieShape> capable;    ///< The most that it can do.
  std::optional<PcieShape> slot;       ///< The most that the port above it can do.
  std::optional<PcieShape> narrowest;  ///< Of all the links between it and the CPU.
  std::optional<Bytes> max_payload;    ///< Only root may read these two.
  std::optional<Bytes> max_read_request;
  std::set<int> local_cores;
  std::set<int> interrupt_cores;
  std::vector<NetworkPort> ports;  ///< Those in this network namespace.
  bool is_infiniband = false;
};

/// The wired NICs that could carry fast traffic: beside a much faster card, a management port is
/// left out. The one with the fastest live link is first. `root` holds `sys` and `proc`.
std::vector<PciDevice> read_nics(const std::filesystem::path& root);

/// NVIDIA's.
std::vector<PciDevice> read_gpus(const std::filesystem::path& root);

}  // namespace wiretwin::hw
