// Rules in the NIC that give each receive queue a UDP port of its own.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace wiretwin::hw::dpdk {

/// Sends `first_udp_port + i` to queue `i` until the device closes. If the device refuses a rule,
/// leaves none in place and returns its reason.
std::optional<std::string> steer_by_udp_port(std::uint16_t device, std::uint16_t first_udp_port,
                                             std::uint16_t queues);

}  // namespace wiretwin::hw::dpdk
