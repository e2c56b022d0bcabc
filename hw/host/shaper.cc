#include "hw/host/shaper.h"

#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "hw/host/netlink.h"

namespace wiretwin::hw {
namespace {

std::optional<Rate> rate_in(const nlmsghdr& message, unsigned interface_index) {
  using netlink::attribute;
  using netlink::read_as;
  const auto queue = read_as<tcmsg>(netlink::payload_of(message));
  const std::string_view attributes = netlink::payload_of(message, sizeof queue);
  if (std::cmp_not_equal(queue.tcm_ifindex, interface_index) || queue.tcm_parent != TC_H_ROOT ||
      !attribute(attributes, TCA_KIND).starts_with("tbf")) {
    return std::nullopt;
  }
  const std::string_view options = attribute(attributes, TCA_OPTIONS);
  const auto bytes_per_second =
      std::max<std::uint64_t>(read_as<tc_tbf_qopt>(attribute(options, TCA_TBF_PARMS)).rate.rate,
                              read_as<std::uint64_t>(attribute(options, TCA_TBF_RATE64)));
  return Rate::gbps(static_cast<double>(bytes_per_second) * 8 / 1e9);
}

}  // namespace

std::optional<Rate> shaped_rate(unsigned interface_index) {
  std::optional<Rate> rate;
  netlink::ask(
      RTM_GETQDISC, NLM_F_DUMP,
      [](nlmsghdr& request) { mnl_nlmsg_put_extra_header(&request, sizeof(tcmsg)); },
      [&](const nlmsghdr& queue) { rate = rate ? rate : rate_in(queue, interface_index); });
  return rate;
}

}  // namespace wiretwin::hw
