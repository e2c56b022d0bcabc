#include "hw/dpdk/steering.h"

#include <arpa/inet.h>
#include <rte_errno.h>
#include <rte_flow.h>

#include <array>

namespace wiretwin::hw::dpdk {

std::optional<std::string> steer_by_udp_port(std::uint16_t device, std::uint16_t first_udp_port,
                                             std::uint16_t queues) {
  rte_flow_attr attributes{};
  attributes.ingress = 1;
  rte_flow_item_udp udp{};
  rte_flow_item_udp mask{};
  mask.hdr.dst_port = UINT16_MAX;
  rte_flow_action_queue queue{};
  const auto pattern = std::to_array<rte_flow_item>({
      {.type = RTE_FLOW_ITEM_TYPE_ETH},
      {.type = RTE_FLOW_ITEM_TYPE_IPV4},
      {.type = RTE_FLOW_ITEM_TYPE_UDP, .spec = &udp, .mask = &mask},
      {.type = RTE_FLOW_ITEM_TYPE_END},
  });
  const auto actions = std::to_array<rte_flow_action>({
      {.type = RTE_FLOW_ACTION_TYPE_QUEUE, .conf = &queue},
      {.type = RTE_FLOW_ACTION_TYPE_END},
  });

  for (; queue.index < queues; ++queue.index) {
    udp.hdr.dst_port = htons(static_cast<std::uint16_t>(first_udp_port + queue.index));
    rte_flow_error error{};
    if (rte_flow_create(device, &attributes, pattern.data(), actions.data(), &error) == nullptr) {
      std::string reason = error.message != nullptr ? error.message : rte_strerror(rte_errno);
      rte_flow_flush(device, &error);
      return reason;
    }
  }
  return std::nullopt;
}

}  // namespace wiretwin::hw::dpdk
