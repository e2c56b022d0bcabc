// What the two ends of a queue pair tell each other.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "hw/protocol/messages.h"

namespace wiretwin::hw::roce {

struct QueuePairAddress {
  std::string device;  ///< `VerbsDevice::identity`.
  std::array<std::uint8_t, 16> gid{};
  std::uint32_t queue_pair = 0;
  int mtu = 0;           ///< An `ibv_mtu`.
  int reads_served = 0;  ///< How many may be outstanding at this end.
  std::uint64_t memory = 0;
  std::uint32_t memory_key = 0;
};

Address to_address(const std::vector<QueuePairAddress>& contacts);
std::vector<QueuePairAddress> to_contacts(const Address& address);

}  // namespace wiretwin::hw::roce
