#include "hw/host/rdma_counters.h"

#include <rdma/rdma_netlink.h>

#include <optional>

#include "hw/host/netlink.h"

namespace wiretwin::hw {
namespace {

constexpr std::uint16_t request_type(int command) {
  return static_cast<std::uint16_t>(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command));
}

std::string text_in(std::string_view attributes, int type) {
  const std::string_view text = netlink::attribute(attributes, type);
  return std::string(text.substr(0, text.find('\0')));
}

std::optional<std::uint32_t> index_of_device(const std::string& device) {
  std::optional<std::uint32_t> index;
  netlink::ask(
      request_type(RDMA_NLDEV_CMD_GET), NLM_F_DUMP, [](nlmsghdr& /*request*/) {},
      [&](const nlmsghdr& answer) {
        const std::string_view attributes = netlink::payload_of(answer);
        if (text_in(attributes, RDMA_NLDEV_ATTR_DEV_NAME) == device) {
          index = netlink::read_as<std::uint32_t>(
              netlink::attribute(attributes, RDMA_NLDEV_ATTR_DEV_INDEX));
        }
      },
      NETLINK_RDMA);
  return index;
}

}  // namespace

std::map<std::string, Count> read_rdma_counters(const std::string& device, std::uint32_t port) {
  std::map<std::string, Count> counters;
  const std::optional<std::uint32_t> index = index_of_device(device);
  if (!index) {
    return counters;
  }
  netlink::ask(
      request_type(RDMA_NLDEV_CMD_STAT_GET), 0,
      [&, device_index = *index](nlmsghdr& request) {
        mnl_attr_put_u32(&request, RDMA_NLDEV_ATTR_DEV_INDEX, device_index);
        mnl_attr_put_u32(&request, RDMA_NLDEV_ATTR_PORT_INDEX, port);
      },
      [&](const nlmsghdr& answer) {
        for (const std::string_view entry : netlink::all_attributes(
                 netlink::attribute(netlink::payload_of(answer), RDMA_NLDEV_ATTR_STAT_HWCOUNTERS),
                 RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY)) {
          counters[text_in(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME)] =
              netlink::read_as<Count>(
                  netlink::attribute(entry, RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE));
        }
      },
      NETLINK_RDMA);
  return counters;
}

}  // namespace wiretwin::hw
