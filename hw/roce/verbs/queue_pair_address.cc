#include "hw/roce/verbs/queue_pair_address.h"

#include <nlohmann/json.hpp>

namespace wiretwin::hw::roce {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(QueuePairAddress, device, gid, queue_pair, mtu, reads_served,
                                   memory, memory_key)

Address to_address(const std::vector<QueuePairAddress>& contacts) {
  return {nlohmann::json(contacts).dump()};
}

std::vector<QueuePairAddress> to_contacts(const Address& address) {
  return nlohmann::json::parse(address.text).get<std::vector<QueuePairAddress>>();
}

}  // namespace wiretwin::hw::roce
