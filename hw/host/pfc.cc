#include "hw/host/pfc.h"

#include <linux/dcbnl.h>
#include <linux/rtnetlink.h>
#include <net/if.h>

#include <algorithm>
#include <numeric>

#include "hw/host/netlink.h"

namespace wiretwin::hw {

std::optional<Pfc> read_pfc(const std::string& interface) {
  std::optional<Pfc> pfc;
  netlink::ask(
      RTM_GETDCB, 0,
      [&](nlmsghdr& request) {
        static_cast<dcbmsg*>(mnl_nlmsg_put_extra_header(&request, sizeof(dcbmsg)))->cmd =
            DCB_CMD_IEEE_GET;
        mnl_attr_put_strz(&request, DCB_ATTR_IFNAME, interface.substr(0, IFNAMSIZ - 1).c_str());
      },
      [&](const nlmsghdr& answer) { pfc = pfc_in(netlink::payload_of(answer)); });
  return pfc;
}

std::optional<Pfc> pfc_in(std::string_view answer) {
  answer.remove_prefix(std::min(sizeof(dcbmsg), answer.size()));
  const std::string_view bytes =
      netlink::attribute(netlink::attribute(answer, DCB_ATTR_IEEE), DCB_ATTR_IEEE_PFC);
  if (bytes.size() < sizeof(ieee_pfc)) {
    return std::nullopt;
  }
  const auto pfc = netlink::read_as<ieee_pfc>(bytes);
  const auto total = [](const auto& by_priority) {
    return static_cast<Count>(
        std::accumulate(std::begin(by_priority), std::end(by_priority), 0ULL));
  };
  return Pfc{pfc.pfc_en, total(pfc.requests), total(pfc.indications)};
}

}  // namespace wiretwin::hw
