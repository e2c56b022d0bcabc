// Finds the RDMA device, port and GID that an endpoint means.
#pragma once

#include <string>

#include "hw/protocol/messages.h"
#include "hw/roce/verbs/verbs.h"

namespace wiretwin::hw::roce {

struct Attachment {
  Owned<ibv_context> context;
  ibv_gid_entry gid{};  ///< RoCE v2 over IPv4, on an active port.
};

/// The first that agrees with whichever of `rdma_device`, `interface` and `address` are given.
/// Throws HostError if there is none, or std::runtime_error if the one that is named is down.
Attachment find_attachment(const Port& wanted);

/// Empty unless the GID is an IPv4 address.
std::string ipv4_address(const ibv_gid& gid);

ibv_port_attr query_port(ibv_context& context, std::uint32_t port);

}  // namespace wiretwin::hw::roce
