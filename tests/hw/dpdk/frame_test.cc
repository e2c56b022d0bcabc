#include "hw/dpdk/frame.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "tests/support/checks.h"

namespace wiretwin::hw::dpdk {
namespace {

constexpr UdpEndpoint kFrom{{0x02, 0, 0, 0, 0, 0x0a}, {192, 168, 0, 1}, 20000};
constexpr UdpEndpoint kTo{{0x02, 0xff, 0, 0, 0x80, 0x0b}, {192, 168, 0, 199}, 50001};

std::vector<std::byte> frame_of(Bytes size) {
  std::vector<std::byte> frame(static_cast<std::size_t>(size.count()));
  std::ranges::copy(make_headers(kFrom, kTo, size), frame.begin());
  return frame;
}

unsigned word_at(std::span<const std::byte> bytes, std::size_t at) {
  return std::to_integer<unsigned>(bytes[at]) * 256 + std::to_integer<unsigned>(bytes[at + 1]);
}

TEST_CASE("the headers are Ethernet, IPv4 and UDP, byte for byte") {
  const Headers headers = make_headers(kFrom, kTo, Bytes{129});
  std::string hex;
  for (std::size_t at = 0; at < headers.size(); at += 2) {
    hex += fmt::format("{:04x} ", word_at(headers, at));
  }
  CHECK(hex ==
        "02ff 0000 800b 0200 0000 000a 0800 "
        "4500 0073 0000 4000 0111 f761 c0a8 0001 c0a8 00c7 "
        "4e20 c351 005f 0000 ");
}

TEST_CASE("the lengths and the checksum hold at every size") {
  for (unsigned size = 65; size <= 9216; ++size) {
    const Headers headers = make_headers(kFrom, kTo, Bytes{size});
    unsigned sum = 0;
    for (std::size_t at = 14; at < 34; at += 2) {
      sum += word_at(headers, at);
    }
    REQUIRE(sum % 0xffff == 0);
    REQUIRE(word_at(headers, 16) == size - 14);
    REQUIRE(word_at(headers, 38) == size - 34);
  }
}

TEST_CASE("only UDP in plain IPv4 has data") {
  std::vector<std::byte> frame = frame_of(Bytes{128});
  CHECK(udp_data(frame).data() == &frame[42]);
  CHECK(udp_data(frame).size() == 86);

  SUBCASE("ARP") { frame[13] = std::byte{0x06}; }
  SUBCASE("a VLAN tag") { frame[12] = std::byte{0x81}; }
  SUBCASE("IP options") { frame[14] = std::byte{0x46}; }
  SUBCASE("TCP") { frame[23] = std::byte{6}; }
  SUBCASE("a runt") { frame.resize(30); }
  CHECK(udp_data(frame).empty());
}

TEST_CASE("stations survive the way to the other end") {
  const std::vector<UdpEndpoint> stations{kFrom, kTo};
  CHECK(parse_stations(to_text(stations)) == stations);
  CHECK_THROWS_AS(parse_stations("02:00 198.18.0.1 9"), std::runtime_error);
  CHECK_THROWS_AS(parse_stations("02:00:00:00:00:01 198.18.0 9"), std::runtime_error);
  CHECK_THROWS_AS(parse_stations("02:00:00:00:00:01 198.18.0.1"), std::runtime_error);
}

}  // namespace
}  // namespace wiretwin::hw::dpdk
