// One rail's Ethernet device, with its queues and their pools.
#pragma once

#include <rte_ethdev.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hw/dpdk/eal.h"
#include "hw/dpdk/frame.h"
#include "hw/dpdk/packet_sockets.h"
#include "hw/dpdk/plan.h"
#include "hw/dpdk/pool.h"
#include "hw/protocol/messages.h"

namespace wiretwin::hw::dpdk {

/// Where received frames lie.
enum class RxMemory {
  own,    ///< In DPDK's memory, from which a workload must copy them.
  lent,   ///< In the engine's host memory.
  split,  ///< The headers in DPDK's memory, and the payloads in a GPU's.
};

class EthernetDevice {
 public:
  /// `engine` is null without a workload.
  EthernetDevice(const Eal& eal, DevicePlan plan, Engine* engine);

  void start();
  /// Waits for the link to come up, and counts from then on.
  void await_link();
  void check_link() const;
  /// Whether all that was sent has left, as far as the device can tell.
  bool flush() const { return !sockets_ || sockets_->flush(); }

  const DevicePlan& plan() const { return plan_; }
  std::uint16_t id() const { return port_.id; }
  RxMemory landing() const { return landing_; }
  UdpEndpoint station() const;
  const Pool& pool_of(Count sender) const { return tx_pools_.at(static_cast<std::size_t>(sender)); }

  DeviceCounts counts();
  Facts facts() const;

 private:
  /// Closes the port even if the device's constructor throws.
  struct OpenPort {
    explicit OpenPort(std::uint16_t port) : id(port) {}
    OpenPort(const OpenPort&) = delete;
    OpenPort& operator=(const OpenPort&) = delete;
    ~OpenPort();

    std::uint16_t id;
    /// For mlx5, whose MTU is the kernel interface's too.
    std::optional<std::uint16_t> mtu_to_restore;
  };

  void check(int result, std::string_view doing) const;
  int numa_node() const;
  void fit_depths();
  void borrow_memory(Engine& engine);
  void configure();
  void set_up_receive_queue(std::uint16_t queue);
  void set_up_queues();
  void steer();
  rte_eth_link link() const;
  std::optional<Count> driver_counter(const char* name) const;
  DeviceCounts totals();

  const Eal& eal_;
  DevicePlan plan_;
  RxMemory landing_ = RxMemory::own;
  // Before the port, which holds their buffers until it closes.
  std::vector<Memory> borrowed_;  ///< For each receive queue.
  std::vector<Pool> tx_pools_;
  std::vector<Pool> rx_pools_;
  OpenPort port_;
  rte_eth_dev_info info_{};
  std::optional<PacketSockets> sockets_;
  std::string steering_;  ///< How several receive queues are fed; empty if that needs no saying.
  DeviceCounts at_start_;
};

}  // namespace wiretwin::hw::dpdk
