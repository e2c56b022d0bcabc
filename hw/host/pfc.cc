#include "hw/host/pfc.h"

#include <linux/dcbnl.h>
#include <net/if.h>

#include <array>
#include <numeric>
#include <vector>

#include "hw/host/netlink.h"

namespace wiretwin::hw {

using namespace netlink;

std::optional<Pfc> read_pfc(const std::string& interface) {
  struct Request {
    nlmsghdr header;
    dcbmsg body;
    rtattr name_header;
    std::array<char, IFNAMSIZ> name;
  };
  Request request{{sizeof(Request), RTM_GETDCB, NLM_F_REQUEST},
                  {AF_UNSPEC, DCB_CMD_IEEE_GET},
                  {RTA_LENGTH(IFNAMSIZ), DCB_ATTR_IFNAME}};
  interface.copy(request.name.data(), IFNAMSIZ - 1);
  const Descriptor route = open_route();
  checked(send(route.get(), &request, sizeof request, 0), "asking for PFC");
  std::vector<char> buffer(65536);
  const auto size = checked(recv(route.get(), buffer.data(), buffer.size(), 0), "netlink");
  return pfc_in({buffer.data(), static_cast<std::size_t>(size)});
}

std::optional<Pfc> pfc_in(std::string_view answer) {
  const auto header = read_as<nlmsghdr>(answer);
  const std::string_view attributes =
      after(answer.substr(0, header.nlmsg_len), sizeof header + sizeof(dcbmsg));
  const std::string_view bytes = attribute(attribute(attributes, DCB_ATTR_IEEE), DCB_ATTR_IEEE_PFC);
  if (header.nlmsg_type != RTM_GETDCB || bytes.size() < sizeof(ieee_pfc)) {
    return std::nullopt;
  }
  const auto pfc = read_as<ieee_pfc>(bytes);
  const auto total = [](const auto& by_priority) {
    return static_cast<Count>(
        std::accumulate(std::begin(by_priority), std::end(by_priority), 0ULL));
  };
  return Pfc{pfc.pfc_en, total(pfc.requests), total(pfc.indications)};
}

}  // namespace wiretwin::hw
