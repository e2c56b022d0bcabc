// The Ethernet, IPv4 and UDP headers of a `dpdk` packet.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/base/units.h"

namespace wiretwin::hw::dpdk {

inline constexpr std::size_t kHeadersSize = 42;

using Headers = std::array<std::byte, kHeadersSize>;
using MacAddress = std::array<std::uint8_t, 6>;
using IpAddress = std::array<std::uint8_t, 4>;

/// Where frames come from or go to.
struct UdpEndpoint {
  UdpEndpoint with_port_after(Count offset) const {
    return {mac, ip, static_cast<std::uint16_t>(port + offset)};
  }

  friend bool operator==(const UdpEndpoint&, const UdpEndpoint&) = default;

  MacAddress mac{};
  IpAddress ip{};
  std::uint16_t port = 0;
};

/// Both throw std::runtime_error.
IpAddress parse_ip_address(const std::string& text);
std::vector<UdpEndpoint> parse_stations(const std::string& text);
std::string to_text(std::span<const UdpEndpoint> stations);

/// `frame` is the whole frame's size, without its check sequence.
Headers make_headers(const UdpEndpoint& from, const UdpEndpoint& to, Bytes frame);

/// What follows the headers; empty unless the frame is UDP in IPv4 without options.
inline std::span<std::byte> udp_data(std::span<std::byte> frame) {
  const bool is_udp = frame.size() > kHeadersSize && frame[12] == std::byte{0x08} &&
                      frame[13] == std::byte{0x00} && frame[14] == std::byte{0x45} &&
                      frame[23] == std::byte{17};
  return is_udp ? frame.subspan(kHeadersSize) : std::span<std::byte>{};
}

}  // namespace wiretwin::hw::dpdk
