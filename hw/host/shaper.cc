#include "hw/host/shaper.h"

#include <linux/pkt_sched.h>

#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include "hw/host/netlink.h"

namespace wiretwin::hw {
namespace {

using namespace netlink;

std::optional<Rate> rate_in(std::string_view message, unsigned interface_index) {
  const auto queue = read_as<tcmsg>(message);
  const std::string_view attributes = after(message, sizeof queue);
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
  const Descriptor route = open_route();
  struct Request {
    nlmsghdr header;
    tcmsg body;
  };
  const Request request{{sizeof(Request), RTM_GETQDISC, NLM_F_REQUEST | NLM_F_DUMP}, {}};
  checked(send(route.get(), &request, sizeof request, 0), "asking for the queueing disciplines");
  std::vector<char> buffer(65536);
  while (true) {
    const auto size = checked(recv(route.get(), buffer.data(), buffer.size(), 0), "netlink");
    for (std::string_view rest(buffer.data(), static_cast<std::size_t>(size)); !rest.empty();) {
      const auto header = read_as<nlmsghdr>(rest);
      if (header.nlmsg_type != RTM_NEWQDISC) {
        return std::nullopt;
      }
      if (const auto rate =
              rate_in(after(rest.substr(0, header.nlmsg_len), sizeof header), interface_index)) {
        return rate;
      }
      rest = after(rest, header.nlmsg_len);
    }
  }
}

}  // namespace wiretwin::hw
