#include "hw/roce/contact.h"

#include <nlohmann/json.hpp>

namespace wiretwin::hw::roce {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Contact, device, gid, queue_pair, mtu, reads_served, memory,
                                   memory_key)

Address to_address(const std::vector<Contact>& contacts) {
  return {nlohmann::json(contacts).dump()};
}

std::vector<Contact> to_contacts(const Address& address) {
  return nlohmann::json::parse(address.text).get<std::vector<Contact>>();
}

}  // namespace wiretwin::hw::roce
