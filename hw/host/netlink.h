// Questions to the kernel's netlink, through libmnl.
#pragma once

#include <libmnl/libmnl.h>
#include <linux/netlink.h>

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

namespace wiretwin::hw::netlink {

/// Sends a request of that type, whose body `fill` adds, and hands over each message of the answer.
/// There are none if the kernel refuses, or lacks the family. Throws std::system_error if it cannot
/// be asked.
void ask(std::uint16_t type, std::uint16_t flags, const std::function<void(nlmsghdr&)>& fill,
         std::function<void(const nlmsghdr&)> take, int family = NETLINK_ROUTE);

/// What follows a message's header and `skipped` more bytes, such as its family's header.
std::string_view payload_of(const nlmsghdr& message, std::size_t skipped = 0);

/// The payloads of those of that type among these attributes.
std::vector<std::string_view> all_attributes(std::string_view attributes, int type);
/// The first of them; empty if there is none.
std::string_view attribute(std::string_view attributes, int type);

/// Zero-filled where `bytes` is too short. Netlink aligns to only four bytes, hence the copy.
template <class T>
T read_as(std::string_view bytes) {
  T value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

}  // namespace wiretwin::hw::netlink
