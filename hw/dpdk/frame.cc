#include "hw/dpdk/frame.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <net/ethernet.h>
#include <netinet/ether.h>
#include <netinet/ip.h>
#include <netinet/udp.h>

#include <cstring>
#include <sstream>
#include <stdexcept>

namespace wiretwin::hw::dpdk {
namespace {

static_assert(sizeof(ether_header) + sizeof(iphdr) + sizeof(udphdr) == kHeadersSize);

/// RFC 1071. The sum is the same in either byte order.
std::uint16_t checksum(const iphdr& header) {
  std::array<std::uint16_t, sizeof header / 2> words{};
  std::memcpy(words.data(), &header, sizeof header);
  std::uint32_t sum = 0;
  for (const std::uint16_t word : words) {
    sum += word;
    sum = (sum & 0xffffU) + (sum >> 16U);
  }
  return static_cast<std::uint16_t>(~sum);
}

}  // namespace

IpAddress parse_ip_address(const std::string& text) {
  IpAddress address{};
  if (inet_pton(AF_INET, text.c_str(), address.data()) != 1) {
    throw std::runtime_error(fmt::format("'{}' is not an IPv4 address", text));
  }
  return address;
}

std::vector<UdpEndpoint> parse_stations(const std::string& text) {
  std::vector<UdpEndpoint> stations;
  std::istringstream words(text);
  for (std::string mac; words >> mac;) {
    UdpEndpoint& station = stations.emplace_back();
    std::string ip;
    ether_addr parsed{};
    if (ether_aton_r(mac.c_str(), &parsed) == nullptr || !(words >> ip >> station.port)) {
      throw std::runtime_error(fmt::format("'{}' is not a DPDK worker's address", text));
    }
    std::memcpy(station.mac.data(), &parsed, station.mac.size());
    station.ip = parse_ip_address(ip);
  }
  return stations;
}

std::string to_text(std::span<const UdpEndpoint> stations) {
  std::string text;
  for (const UdpEndpoint& station : stations) {
    text += fmt::format("{:02x} {} {} ", fmt::join(station.mac, ":"), fmt::join(station.ip, "."),
                        station.port);
  }
  return text;
}

Headers make_headers(const UdpEndpoint& from, const UdpEndpoint& to, Bytes frame) {
  ether_header ethernet{};
  std::memcpy(ethernet.ether_dhost, to.mac.data(), to.mac.size());
  std::memcpy(ethernet.ether_shost, from.mac.data(), from.mac.size());
  ethernet.ether_type = htons(ETHERTYPE_IP);

  const std::size_t ip_size = static_cast<std::size_t>(frame.count()) - sizeof ethernet;
  iphdr ip{};
  ip.version = IPVERSION;
  ip.ihl = sizeof ip / 4;
  ip.tot_len = htons(static_cast<std::uint16_t>(ip_size));
  ip.frag_off = htons(IP_DF);
  ip.ttl = 1;  // A kernel that also sees the frames must not route them onwards.
  ip.protocol = IPPROTO_UDP;
  std::memcpy(&ip.saddr, from.ip.data(), from.ip.size());
  std::memcpy(&ip.daddr, to.ip.data(), to.ip.size());
  ip.check = checksum(ip);

  // IPv4 lets UDP go without a checksum, which would mean reading every payload.
  udphdr udp{};
  udp.source = htons(from.port);
  udp.dest = htons(to.port);
  udp.len = htons(static_cast<std::uint16_t>(ip_size - sizeof ip));

  Headers headers{};
  std::memcpy(headers.data(), &ethernet, sizeof ethernet);
  std::memcpy(&headers[sizeof ethernet], &ip, sizeof ip);
  std::memcpy(&headers[sizeof ethernet + sizeof ip], &udp, sizeof udp);
  return headers;
}

}  // namespace wiretwin::hw::dpdk
