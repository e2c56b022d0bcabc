#include <type_traits>

#include "model/network/ceilings.h"
#include "model/network/pcie.h"
#include "model/network/wire.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

using namespace std::chrono_literals;

static_assert(!std::is_convertible_v<Bytes, Duration> && !std::is_convertible_v<int, Bytes> &&
              !std::is_convertible_v<double, Rate> && !std::is_convertible_v<Instant, Duration>);

TEST_CASE("time on the wire is exact to the picosecond") {
  CHECK(Rate::gbps(100).time_for(Bytes{1}).count() == 80);
  CHECK(Rate::gbps(200).time_for(Bytes{8088}).count() == 323'520);
  CHECK(Rate::of(Bytes{1250}, 100ns).in_gbps() == 100);
}

TEST_CASE("a DPDK packet takes its payload plus 88 bytes") {
  CHECK(dpdk_packet(Bytes{1}).wire.count() == 89);
  CHECK(dpdk_packet(Bytes{8000}).wire.count() == 8088);
  CHECK(dpdk_packet(Bytes{8000}).dma.count() == 8064);
  CHECK(largest_dpdk_payload(Bytes{1500}).count() == 1450);
}

TEST_CASE("RoCE is cut at its own MTU") {
  CHECK(roce_mtu(Bytes{1500}).count() == 1024);
  CHECK(roce_mtu(Bytes{4096}).count() == 2048);
  CHECK(roce_mtu(Bytes{9000}).count() == 4096);
  const auto wire = [](Count size, RoceOp op) {
    return roce_packets(Bytes{size}, Bytes{}, Bytes{size}, Bytes{9000}, op).wire.count();
  };
  CHECK(wire(65536, RoceOp::send) == 65536 + 82 * 16);
  CHECK(wire(65536, RoceOp::write) == 65536 + 82 * 16 + 16);
  CHECK(wire(65536, RoceOp::read) == 65536 + 82 * 16 + 8);
  CHECK(wire(4097, RoceOp::send) == 4100 + 82 * 2);
  CHECK(wire(2, RoceOp::read) == 4 + 82 + 4);
}

TEST_CASE("the RNR timer rounds up to a value that a NIC can encode") {
  CHECK(encodable_rnr_timer(640us) == 640us);
  CHECK(encodable_rnr_timer(1ms) == 1280us);
  CHECK(encodable_rnr_timer(500ms) == 655'360us);
}

TEST_CASE("TCP segments and UDP fragments") {
  CHECK(tcp_packets(Bytes{1448}, Bytes{1500}).wire.count() == 1538);
  CHECK(tcp_packets(Bytes{1449}, Bytes{1500}).wire.count() == 1449 + 2 * 90);
  CHECK(udp_packets(Bytes{1472}, Bytes{1500}).count == 1);
  CHECK(udp_packets(Bytes{1473}, Bytes{1500}).count == 2);
  CHECK(udp_packets(Bytes{8000}, Bytes{1500}).wire.count() == 8008 + 6 * 58);
  CHECK(udp_packets(Bytes{1}, Bytes{1500}).wire.count() == 84);
}

TEST_CASE("PCIe Gen5 x4 gives the rates of Neugebauer et al.") {
  struct Case {
    int max_payload;
    double ceiling;
    double usable;
  };
  for (const Case each : {Case{128, 106.1, 103.6}, {256, 115.2, 113.1}, {512, 120.4, 118.5}}) {
    Cells cells;
    const std::string file =
        scratch_file("p.yaml", "pcie: {max_payload: " + std::to_string(each.max_payload) + "}");
    const Setup setup = cells.setup("transport=roce payload_bytes=1MiB platform=" + file);
    const PcieLink link(setup);
    CHECK(link.raw_rate().in_gbps() == within(0.01, 126.03));
    CHECK(ceilings_of(setup).pcie.in_gbps() == within(0.05, each.ceiling));
    CHECK(ceilings_of(setup).pcie.in_gbps() * (link.usable_rate() / link.raw_rate()) ==
          within(0.1, each.usable));
  }
}

TEST_CASE("ceilings follow the link, the rails and the direction") {
  Cells cells;
  const auto of = [&](const std::string& more) {
    return ceilings_of(cells.setup("transport=roce roce_op=write payload_bytes=1MiB " + more));
  };
  CHECK(of("").wire.in_gbps() == within(0.01, 196.07));
  CHECK(of("rails=2").pcie.in_gbps() == within(0.05, 230.4));
  CHECK(of("rails=2 direction=both").pcie.in_gbps() == within(0.05, 115.2));
  CHECK(of("rails=2 direction=both hosts=2").pcie.in_gbps() == within(0.05, 230.4));
  CHECK(of("transport=tcp payload_bytes=1 mtu=1500").wire.in_gbps() ==
        within(0.01, 200.0 * 1448 / 1538));
}

}  // namespace
}  // namespace wiretwin
