#include "hw/dpdk/packet_sockets.h"

#include <linux/if_packet.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <filesystem>

#include "hw/host/posix.h"

namespace wiretwin::hw::dpdk {

PacketSockets::PacketSockets(const std::string& interface) {
  const auto index = static_cast<int>(if_nametoindex(interface.c_str()));
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int descriptor = std::stoi(entry.path().filename());
    sockaddr_ll address{};
    socklen_t size = sizeof address;
    if (getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &size) == 0 &&
        address.sll_family == AF_PACKET && address.sll_ifindex == index) {
      sockets_.push_back(descriptor);
    }
  }
}

Count PacketSockets::drops() {
  for (const int socket : sockets_) {
    tpacket_stats counts{};
    socklen_t size = sizeof counts;
    checked(getsockopt(socket, SOL_PACKET, PACKET_STATISTICS, &counts, &size),
            "reading a packet socket's drops");
    drops_ += counts.tp_drops;
  }
  return drops_;
}

bool PacketSockets::flush() const {
  return std::ranges::all_of(sockets_, [](int socket) {
    int queued = 0;
    return send(socket, nullptr, 0, MSG_DONTWAIT) == 0 && ioctl(socket, SIOCOUTQ, &queued) == 0 &&
           queued == 0;
  });
}

}  // namespace wiretwin::hw::dpdk
