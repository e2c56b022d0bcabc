#include "hw/host/netlink.h"

#include <algorithm>
#include <cerrno>
#include <memory>
#include <utility>
#include <vector>

#include "hw/host/posix.h"

namespace wiretwin::hw::netlink {
namespace {

/// libmnl's advice for dumps, whose datagrams the kernel makes no larger.
constexpr std::size_t kBufferSize = 32768;

struct CloseSocket {
  void operator()(mnl_socket* socket) const { mnl_socket_close(socket); }
};

struct AttributeSearch {
  int type = 0;
  std::vector<std::string_view> payloads;
};

}  // namespace

void ask(std::uint16_t type, std::uint16_t flags, const std::function<void(nlmsghdr&)>& fill,
         std::function<void(const nlmsghdr&)> take, int family) {
  const std::unique_ptr<mnl_socket, CloseSocket> socket(mnl_socket_open2(family, SOCK_CLOEXEC));
  if (!socket && errno == EPROTONOSUPPORT) {
    return;
  }
  checked(socket ? mnl_socket_bind(socket.get(), 0, MNL_SOCKET_AUTOPID) : -1, "opening netlink");
  std::vector<char> buffer(kBufferSize);
  nlmsghdr& request = *mnl_nlmsg_put_header(buffer.data());
  request.nlmsg_type = type;
  // An answer that is not a dump ends with the acknowledgement.
  request.nlmsg_flags = flags | NLM_F_REQUEST | NLM_F_ACK;
  fill(request);
  const ssize_t sent = mnl_socket_sendto(socket.get(), &request, request.nlmsg_len);
  if (sent < 0 && errno == EOPNOTSUPP) {
    return;  // How qemu-user refuses a type that it cannot translate.
  }
  checked(sent, "asking netlink");
  const auto on_message = [](const nlmsghdr* message, void* taker) {
    (*static_cast<decltype(take)*>(taker))(*message);
    return MNL_CB_OK;
  };
  for (int state = MNL_CB_OK; state == MNL_CB_OK;) {
    const auto size =
        checked(mnl_socket_recvfrom(socket.get(), buffer.data(), buffer.size()), "reading netlink");
    state = mnl_cb_run(buffer.data(), static_cast<std::size_t>(size), 0, 0, on_message, &take);
  }
}

std::string_view payload_of(const nlmsghdr& message, std::size_t skipped) {
  const std::string_view payload(static_cast<const char*>(mnl_nlmsg_get_payload(&message)),
                                 mnl_nlmsg_get_payload_len(&message));
  return payload.substr(std::min(skipped, payload.size()));
}

std::vector<std::string_view> all_attributes(std::string_view attributes, int type) {
  AttributeSearch search{type};
  const auto on_attribute = [](const nlattr* found, void* data) {
    auto& wanted = *static_cast<AttributeSearch*>(data);
    if (std::cmp_equal(mnl_attr_get_type(found), wanted.type)) {
      wanted.payloads.emplace_back(static_cast<const char*>(mnl_attr_get_payload(found)),
                                   mnl_attr_get_payload_len(found));
    }
    return MNL_CB_OK;
  };
  if (!attributes.empty()) {
    mnl_attr_parse_payload(attributes.data(), attributes.size(), on_attribute, &search);
  }
  return search.payloads;
}

std::string_view attribute(std::string_view attributes, int type) {
  const std::vector<std::string_view> all = all_attributes(attributes, type);
  return all.empty() ? std::string_view() : all.front();
}

}  // namespace wiretwin::hw::netlink
