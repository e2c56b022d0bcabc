// What a small RDMA operation waits for, what one queue pair can do, and InfiniBand.
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::sim {
namespace {

using namespace testing;

double ping_us(Cells& cells, const std::string& settings) {
  return known(
      cells.predict("software=perftest hosts=2 direction=ping-pong " + settings).latency_p50_us);
}

TEST_CASE(
    "a lone message pays a PCIe read for its data unless inline, and another without BlueFlame") {
  Cells cells;
  const double read_us = to_microseconds(cells.setup("").platform.pcie.read_latency);
  for (const std::string op : {"roce_op=send ", "roce_op=write "}) {
    const double at_best = ping_us(cells, op + "payload_bytes=8");
    CHECK(ping_us(cells, op + "payload_bytes=8 roce.inline_size=0") - at_best ==
          within(4, read_us));
    CHECK(ping_us(cells, op + "payload_bytes=8 nic.blueflame=0") - at_best == within(4, read_us));
    CHECK(ping_us(cells, op + "payload_bytes=8 nic.blueflame=0 roce.inline_size=0") - at_best ==
          within(4, 2 * read_us));
  }
  // A write's request has 36 B before its data, and a send's 20.
  CHECK(ping_us(cells, "roce_op=write payload_bytes=221") -
            ping_us(cells, "roce_op=write payload_bytes=220") ==
        within(4, read_us));
  CHECK(ping_us(cells, "payload_bytes=237") - ping_us(cells, "payload_bytes=236") ==
        within(4, read_us));
}

TEST_CASE("a send of over 32 B needs a completion of its own, and a write none") {
  Cells cells;
  const auto step_us = [&](const std::string& op) {
    const std::string cell = "nic.completion_time=1000ns " + op;
    return ping_us(cells, cell + " payload_bytes=33") - ping_us(cells, cell + " payload_bytes=32");
  };
  CHECK(step_us("roce_op=send") == within(3, 1));
  CHECK(step_us("roce_op=write") < 0.02);
}

TEST_CASE("a large ping-pong is limited by its link, and a small one by latency") {
  Cells cells;
  const std::string ping = "software=perftest hosts=2 direction=ping-pong link_gbps=25 ";
  const Outcome large = cells.predict(ping + "payload_bytes=1MiB");
  const Outcome small = cells.predict(ping + "payload_bytes=2");
  CHECK(large.bottleneck == "wire");
  CHECK(small.bottleneck == "latency");
  const auto width = [](const Outcome& outcome) {
    CHECK(outcome.latency_p50_us_low < outcome.latency_p50_us);
    CHECK(outcome.latency_p50_us < outcome.latency_p50_us_high);
    return known(outcome.latency_p50_us_high) / known(outcome.latency_p50_us_low);
  };
  CHECK(width(large) < 1.07);
  CHECK(width(small) > 1.15);
  CHECK(width(cells.predict(ping + "payload_bytes=2 platform=generic")) > 1.5 * width(small));
  CHECK(width(cells.predict("transport=udp target_gbps=1")) > 2);
}

TEST_CASE("one queue pair nears the rail's limit gradually, and several reach it at once") {
  Cells cells;
  for (const std::string op : {"write", "read"}) {
    const std::string cell = "software=perftest hosts=2 roce_op=" + op;
    const double rail = cells.gbps(cell + " pairs=8");
    CHECK(cells.gbps(cell + " payload_bytes=2048") < 0.8 * rail);
    CHECK(cells.gbps(cell + " payload_bytes=4096 pairs=8") > 0.95 * rail);
    CHECK(cells.gbps(cell + " payload_bytes=1MiB") == within(1.5, 0.975 * rail));
  }
}

TEST_CASE("a sender that hears of only one message in a hundred lets its queue run dry") {
  Cells cells;
  const std::string cell = "software=perftest hosts=2 roce_op=write payload_bytes=2048 ";
  CHECK(cells.gbps(cell + "roce.signal_every=1") > 1.15 * cells.gbps(cell));
  CHECK(cells.gbps(cell + "tx_depth=1024") > 1.15 * cells.gbps(cell));
  // It signals every one of a paced run, or a read would count only when a hundred had come.
  CHECK(cells.predict(cell + "roce_op=read target_gbps=1").latency_p99_us < 5);
}

TEST_CASE("DAQIRI's sender fills the wire, and its receiver loses what it cannot take") {
  Cells cells;
  for (const auto& [queues, loss_pct] : {std::pair{"1", 47}, {"2", 30}}) {
    const Outcome outcome = cells.predict(
        std::string("software=daqiri payload_bytes=256 link_gbps=100 rx_queues=") + queues);
    CHECK(known(outcome.tx_gbps) == within(0.5, 100.0 * 320 / 344));
    CHECK(std::abs(known(outcome.loss_pct) - loss_pct) < 3);
  }
}

TEST_CASE("DAQIRI's paced batches pass without pause frames, as they were seen to") {
  Cells cells;
  for (const std::string size : {"64", "256", "1024", "4096", "8000"}) {
    CAPTURE(size);
    CHECK(cells.predict("software=daqiri target_gbps=5 payload_bytes=" + size).loss_pct == 0);
  }
}

TEST_CASE("InfiniBand has its own headers, acknowledgements and MTU") {
  Cells cells;
  const std::string cell =
      "platform=x86-cx7 nic.layer=infiniband software=perftest hosts=2 link_gbps=25 ";
  for (const std::string mtu : {"mtu=4096", "mtu=9000"}) {
    CHECK(cells.gbps(cell + mtu) == within(0.05, 25 * 4096.0 / (4096 + 28)));
  }
  CHECK(cells.gbps(cell + "payload_bytes=4096 direction=both") ==
        within(0.05, 25 * 4096.0 / (4096 + 28 + 32)));
  CHECK(cells.gbps(cell + "payload_bytes=4096 burst_us=500 burst_period_us=1000") ==
        within(0.3, 12.5 * 4096 / (4096 + 28)));
  CHECK_HOLDS(cells.predict(cell + "software=iperf3").note, "this has Ethernet's");
}

TEST_CASE("InfiniBand's credits lose nothing, whatever pfc says, and the row says so") {
  Cells cells;
  const std::string incast =
      "platform=x86-cx6 software=perftest hosts=5 pattern=incast pfc=false ecn=false "
      "switch.buffer=256KiB duration_s=0.01 ";
  CHECK(cells.predict(incast).drops_switch > 0);
  const Outcome outcome = cells.predict(incast + "nic.layer=infiniband");
  CHECK(outcome.drops_switch == 0);
  CHECK(outcome.pause_frames == 0);
  CHECK(known(outcome.gbps) == within(2, 200 * 4096.0 / (4096 + 28)));
  CHECK_HOLDS(outcome.note, "ignores pfc, ecn");
}

}  // namespace
}  // namespace wiretwin::sim
