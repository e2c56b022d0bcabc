// Reading the kernel's routing netlink messages, whatever their length.
#pragma once

#include <linux/rtnetlink.h>
#include <sys/socket.h>

#include <algorithm>
#include <string_view>

#include "hw/host/posix.h"

namespace wiretwin::hw::netlink {

inline Descriptor open_route() {
  return Descriptor(checked(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE), "netlink"));
}

/// Zero-filled where `bytes` is too short.
template <class T>
T read_as(std::string_view bytes) {
  T value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

inline std::string_view after(std::string_view bytes, std::size_t size) {
  return bytes.substr(std::min<std::size_t>(RTA_ALIGN(size), bytes.size()));
}

/// Empty if there is none of that type.
inline std::string_view attribute(std::string_view attributes, int type) {
  for (auto header = read_as<rtattr>(attributes); header.rta_len >= sizeof header;
       attributes = after(attributes, header.rta_len), header = read_as<rtattr>(attributes)) {
    if ((header.rta_type & NLA_TYPE_MASK) == type) {
      return after(attributes.substr(0, header.rta_len), sizeof header);
    }
  }
  return {};
}

}  // namespace wiretwin::hw::netlink
