// What the kernel knows of a network interface in this process's namespace.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "hw/protocol/messages.h"

namespace wiretwin::hw {

/// Ethernet's flow control for the whole port, as against PFC.
struct Pause {
  bool sends = false;
  bool obeys = false;
};

class Interface {
 public:
  /// Throws HostError if there is none of that name, or with that IPv4 address.
  static Interface named(const std::string& name);
  static Interface with_address(const std::string& address);

  const std::string& name() const { return name_; }
  /// Its first IPv4 address; empty if it has none.
  std::string address() const;

  /// The MTU, the PCIe link, and the cable's rate or a token bucket's if that is lower.
  Facts facts() const;

  /// Throws std::runtime_error unless it is up and has a carrier.
  void check_running() const;

  /// A driver's counter, such as mlx5's `rx_packets_phy`, as `ethtool -S` shows it.
  std::optional<Count> driver_counter(const std::string& counter) const;

  /// Both are empty if the driver does not tell.
  std::optional<Pause> pause() const;
  std::optional<Rate> fastest_link() const;  ///< Of the link modes that it supports.

 private:
  explicit Interface(std::string name) : name_(std::move(name)) {}

  std::string name_;
};

/// Fills in `pcie_gen` and `pcie_lanes` from a device's folder in sysfs, if they are there.
void add_pcie_facts(const std::filesystem::path& device, Facts& facts);

}  // namespace wiretwin::hw
