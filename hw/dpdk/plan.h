// Which device serves a rail, with how many queues and buffers. DPDK must be told before it starts.
#pragma once

#include <cstdint>
#include <filesystem>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "hw/dpdk/frame.h"
#include "hw/host/interface.h"
#include "hw/protocol/messages.h"

namespace wiretwin::hw::dpdk {

/// How many buffers a thread keeps to itself, of each pool.
inline constexpr Count kPoolCache = 512;

enum class DeviceKind {
  pci,
  mlx5,       ///< On PCI too, but shared with the kernel's driver.
  memif,      ///< Send queue `i` reaches only receive queue `i`.
  af_packet,  ///< The kernel hashes flows over the queues.
  other_virtual,
};

/// One of the ways that a sender's bursts take in turn.
struct TxPath {
  Count queue = 0;
  Headers headers{};
};

/// The rail's senders and receivers are numbered across its pipelines: thread `i` belongs to
/// pipeline `i % pipelines`. Lane `i` joins sender `i % senders` to receiver `i % receivers`, so
/// that lanes stay within a pipeline and all threads get equal shares.
struct DevicePlan {
  bool is_pci() const { return kind == DeviceKind::pci || kind == DeviceKind::mlx5; }
  /// Whether the device's arguments fix its depth and frame size, not DPDK's calls.
  bool has_fixed_rings() const {
    return kind == DeviceKind::memif || kind == DeviceKind::af_packet;
  }
  Count lanes() const { return std::lcm(senders, receivers); }

  std::vector<TxPath> routes_of(Count sender, const UdpEndpoint& from, const UdpEndpoint& to) const;
  std::vector<Count> queues_of(Count receiver) const;

  /// The buffers in each queue's pool: enough that it never runs dry. A workload needs `kept` more.
  Count tx_buffers() const;
  Count rx_buffers() const;
  /// A little more than all the pools take.
  Bytes memory() const;

  DeviceKind kind{};
  std::string name;
  std::string arguments;  ///< The name and its options, as DPDK takes them.
  std::optional<Interface> interface;
  IpAddress ip{};
  std::uint16_t first_port = 0;

  bool sends = false;
  bool receives = false;
  Count pipelines = 0;
  Count senders = 0;  ///< Of one direction, at whichever end they run.
  Count receivers = 0;

  Count tx_queues = 0;
  Count rx_queues = 0;
  Count tx_depth = 0;
  Count rx_depth = 0;
  Count tx_burst = 0;
  Count rx_burst = 0;
  Count kept = 0;  ///< The most frames that a receiver's workload holds.
  Bytes mtu;
  Bytes frame;
  Bytes buffer;  ///< The room for a frame in each of a pool's buffers.
};

inline std::filesystem::path pci_folder(const std::string& address) {
  return std::filesystem::path("/sys/bus/pci/devices") / address;
}

/// Throws HostError if the device is missing, and std::runtime_error if it cannot run the cell.
DevicePlan plan_device(const Job& job, Count rail);

}  // namespace wiretwin::hw::dpdk
