// The af_packet driver numbers its fanout group `pid ^ ifindex`, and has no option to change that.
// Two workers on a veth pair in one namespace have neighbouring values of both, so they would often
// choose the same number, and the second would fail. The driver's call comes here instead.
#include <linux/if_packet.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>

extern "C" int setsockopt(int fd, int level, int optname, const void* optval,
                          socklen_t optlen) noexcept {
  std::uint32_t fanout = 0;
  if (level == SOL_PACKET && optname == PACKET_FANOUT && optlen == sizeof fanout) {
    constexpr std::uint32_t kGroupBits = 0xffff;
    constexpr std::uint32_t kScatter = 40503;  // 2^16 over the golden ratio.
    std::memcpy(&fanout, optval, optlen);
    const std::uint32_t group = fanout + kScatter * static_cast<std::uint32_t>(getpid());
    fanout = (fanout & ~kGroupBits) | (group & kGroupBits);
    optval = &fanout;
  }
  return static_cast<int>(syscall(SYS_setsockopt, fd, level, optname, optval, optlen));
}
