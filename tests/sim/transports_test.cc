#include "sim/run/stream_cell.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::sim {
namespace {

using namespace testing;

using namespace std::chrono_literals;

constexpr double kGen5Lane = 32.0 * 128 / 130;

TEST_CASE("a saturated wire carries what its overheads leave") {
  Cells cells;
  struct Case {
    const char* settings;
    double share;
  };
  for (const Case each : {
           Case{"transport=dpdk payload_bytes=1024", 1088.0 / 1112},
           {"transport=dpdk payload_bytes=200 mtu=1500", 264.0 / 288},
           {"transport=roce payload_bytes=1MiB", 4096.0 / 4178},
           {"transport=roce payload_bytes=1MiB mtu=1500 roce_op=read", 1024.0 / 1106},
           {"transport=roce payload_bytes=1024 roce_op=write", 1024.0 / 1122},
           {"transport=roce payload_bytes=4096 direction=both", 4096.0 / (4178 + 86)},
           {"transport=tcp payload_bytes=1MiB mtu=1500", 1448.0 / 1538},
           {"transport=udp payload_bytes=8000 mtu=1500 pairs=4", 8000.0 / (8008 + 6 * 58)},
       }) {
    CAPTURE(each.settings);
    const Outcome outcome = cells.predict(std::string("link_gbps=25 ") + each.settings);
    CHECK(known(outcome.gbps) == within(0.05, 25 * each.share));
    CHECK(outcome.bottleneck == "wire");
    CHECK(outcome.loss_pct == 0);
  }
}

TEST_CASE("lanes, generations and rails scale the PCIe limit") {
  Cells cells;
  const std::string write = "software=perftest hosts=2 roce_op=write pairs=4 ";
  const Outcome narrow = cells.predict(write + "pcie_lanes=2");
  // 256 B of each 280, less 16 B of link traffic in each 314 symbol times.
  CHECK(known(narrow.gbps) == within(0.3, 2 * kGen5Lane * 256 / 280 * (1 - 8.0 / 314)));
  CHECK(narrow.bottleneck == "pcie_rx");
  CHECK(cells.gbps(write + "pcie_gen=4") == within(0.1, cells.gbps(write) / 2));
  CHECK(cells.gbps(write + "rails=2 link_gbps=400") == within(0.1, cells.gbps(write) * 2));
  CHECK(cells.gbps(write + "direction=both") == within(2.5, cells.gbps(write)));
  CHECK(cells.gbps("payload_bytes=8000 rails=2") == within(0.1, 200.0 * 8064 / 8088));
  const Outcome lone = cells.predict(write + "rails=2 pairs=1");
  CHECK(known(lone.gbps) == within(0.1, cells.gbps(write + "pairs=1")));
  CHECK_HOLDS(lone.note, "set pairs=2");
}

TEST_CASE("an unloaded message takes the sum of its stages") {
  Cells cells;
  const std::string write = "software=perftest hosts=2 roce_op=write tx_depth=1 link_gbps=10 ";
  const Outcome small = cells.predict(write + "payload_bytes=2 link_gbps=200");
  const Setup setup = cells.setup(write);
  const PcieSpec& pcie = setup.platform.pcie;
  const RoceProfile& perftest = setup.software.roce;
  CHECK(known(small.latency_p50_us) ==
        within(2,
               to_microseconds(perftest.post_cost + perftest.doorbell_cost + pcie.doorbell_latency +
                               pcie.read_latency + setup.platform.nic.latency + pcie.packet_time +
                               pcie.write_latency)));
  CHECK(small.bottleneck == "tx_depth");
  const double wire_us = (1048576.0 + 82 * 256) * 8 / 10e3;
  CHECK(known(cells.predict(write + "payload_bytes=1MiB").latency_p50_us) == within(0.8, wire_us));
}

TEST_CASE("a full window obeys Little's law") {
  const Outcome outcome =
      Cells().predict("software=perftest roce_op=write payload_bytes=1MiB tx_depth=100");
  CHECK(known(outcome.latency_p50_us) * 1e-6 * known(outcome.pps) == within(1, 100));
}

TEST_CASE("small DPDK packets: the receiver limits, drops at its ring, and gains from a queue") {
  Cells cells;
  const std::string small = "software=daqiri payload_bytes=64 ";
  const Outcome one = cells.predict(small);
  CHECK(one.bottleneck == "rx_worker");
  CHECK(known(one.loss_pct) == within(0.1, 100 * (1 - known(one.gbps) / known(one.tx_gbps))));
  CHECK(known(one.drops_ring) > 0.2 * known(one.packets));
  CHECK(one.cpu_rx_pct == 200);
  const Outcome two = cells.predict(small + "rx_queues=2");
  CHECK(two.bottleneck == "memory_rx");
  CHECK(two.drops_ring == 0);
  CHECK(two.drops_nic > 0);
  CHECK(cells.predict(small + "rx_queues=2 dpdk.pause_frames=true").loss_pct == 0);
  CHECK(cells.gbps(small + "tx_queues=2") == within(0.5, known(one.gbps)));
  for (const char* placement : {"cross-cluster", "unpinned", "shared"}) {
    CHECK(cells.gbps(small + "placement=" + placement) == within(5, known(one.gbps) / 2));
  }
}

TEST_CASE("without pause frames, a narrow bus loses packets in the NIC") {
  Cells cells;
  const std::string file = scratch_file("lossy.yaml", "nic: {pause_frames: false}");
  const Outcome lossy = cells.predict("payload_bytes=8000 pcie_lanes=2 platform=" + file);
  const Outcome paused = cells.predict("payload_bytes=8000 pcie_lanes=2");
  CHECK(known(lossy.drops_nic) > 0);
  CHECK(lossy.bottleneck == "pcie_rx");
  CHECK(paused.loss_pct == 0);
  CHECK(known(lossy.gbps) == within(0.5, known(paused.gbps)));
}

TEST_CASE("a receiver-not-ready stall costs its timer") {
  Cells cells;
  const std::string send =
      "software=daqiri transport=roce payload_bytes=8192 tx_depth=20 rnr_timer_ms=655.36 ";
  const Outcome stalled = cells.predict(send + "rx_depth=20");
  CHECK(stalled.bottleneck == "rnr");
  CHECK(known(stalled.rnr_retries) == std::ceil(30 / 0.65536));
  CHECK(known(stalled.latency_p99_us) == within(1, 655'360));
  for (const char* cure : {"rx_depth=512", "rx_depth=20 roce_op=write"}) {
    const Outcome cured = cells.predict(send + cure);
    CHECK(cured.rnr_retries == 0);
    CHECK(known(cured.gbps) > 100 * known(stalled.gbps));
  }
}

TEST_CASE("shallow queues limit, and say so") {
  Cells cells;
  CHECK(cells.predict("tx_depth=8").bottleneck == "tx_depth");
  CHECK(cells.predict("transport=roce payload_bytes=4096 rx_depth=2 duration_s=1").bottleneck ==
        "rnr");
}

TEST_CASE("a receive descriptor takes time to return, so a ring of one loses packets") {
  Cells cells;
  const std::string paced = "software=daqiri payload_bytes=4128 target_gbps=80 batch=1024 ";
  const Outcome shallow = cells.predict(paced + "rx_depth=1");
  // A packet comes every 0.33 us, and the descriptor is away for nearly 1 us.
  CHECK(known(shallow.loss_pct) == within(3, 200.0 / 3));
  CHECK(shallow.bottleneck == "rx_depth");
  CHECK(cells.predict(paced + "rx_depth=8192").loss_pct == 0);
}

TEST_CASE("offloads make a batch of small datagrams cheap") {
  Cells cells;
  CHECK(cells.gbps("transport=udp payload_bytes=1200") >
        2 * cells.gbps("transport=udp payload_bytes=1200 batch=1"));
}

TEST_CASE("a run of a few batches says why it passes its target") {
  CHECK_HOLDS(Cells().predict("software=daqiri target_gbps=1 duration_s=1").note,
              "above target_gbps");
}

TEST_CASE("reads are limited by how many the NIC leaves unanswered") {
  const Outcome outcome = Cells().predict(
      "software=perftest roce_op=read payload_bytes=2048 link_gbps=400 pcie_lanes=16");
  CHECK(outcome.bottleneck == "read_depth");
  const Outcome alone = Cells().predict(
      "software=perftest roce_op=read payload_bytes=2048 link_gbps=400 pcie_lanes=16 "
      "direction=ping-pong");
  CHECK(known(outcome.pps) == within(10, 16e6 / known(alone.latency_p50_us)));
}

TEST_CASE("TCP loses nothing, and small buffers slow it") {
  Cells cells;
  const std::string stream = "transport=tcp payload_bytes=128KiB hosts=2 ";
  const Outcome roomy = cells.predict(stream);
  CHECK(roomy.loss_pct == 0);
  CHECK(roomy.bottleneck == "rx_reader");
  const Outcome cramped = cells.predict(stream + "socket_buffer_bytes=16KiB");
  CHECK(cramped.bottleneck == "socket_buffer");
  CHECK(known(cramped.gbps) < known(roomy.gbps) / 3);
  CHECK(cells.gbps(stream + "hosts=1 placement=shared") < 0.9 * cells.gbps(stream + "hosts=1"));
  CHECK(cells.gbps(stream + "payload_bytes=100 batch=32") >
        5 * cells.gbps(stream + "payload_bytes=100"));
}

TEST_CASE("unpaced UDP overflows the socket buffer, and fragments cost the sender") {
  Cells cells;
  const std::string udp = "software=daqiri transport=udp payload_bytes=8000 ";
  const Outcome outcome = cells.predict(udp);
  CHECK(known(outcome.drops_socket) > known(outcome.packets));
  CHECK(outcome.drops_ring == 0);
  CHECK(outcome.bottleneck == "rx_reader");
  CHECK(known(outcome.cpu_tx_pct) == within(1, 100));
  CHECK(known(cells.predict(udp + "mtu=1500").tx_gbps) < 0.7 * known(outcome.tx_gbps));
  CHECK(cells.gbps(udp + "mtu=1500") < known(outcome.gbps));
}

TEST_CASE("throughput is smooth in size" * doctest::skip(is_quick_run())) {
  Cells cells;
  for (const std::string transport : {"dpdk", "roce", "tcp", "udp"}) {
    double previous = 0;
    for (int size = 100; size < 8900; size += size / 8) {
      CAPTURE(transport);
      CAPTURE(size);
      const double gbps =
          cells.gbps("software=daqiri batch=256 link_gbps=100 transport=" + transport +
                     " payload_bytes=" + std::to_string(size));
      CHECK(gbps > 0.99 * previous);
      CHECK((previous == 0 || gbps < 1.14 * previous));
      previous = gbps;
    }
  }
}

TEST_CASE("a prediction names the estimates that it rests on") {
  Cells cells;
  CHECK_HOLDS(cells.predict("transport=roce payload_bytes=2").note, "roce.doorbell_cost");
  CHECK_HOLDS(cells.predict("software=daqiri payload_bytes=64 placement=cross-cluster").note,
              "cpu.cluster_crossing");
  CHECK(cells.predict("software=daqiri link_gbps=100 target_gbps=10").note.empty());
}

TEST_CASE("the wire's trace point shows every packet's time") {
  Cells cells;
  Duration busy{};
  const Setup setup = cells.setup("payload_bytes=912 link_gbps=100 target_gbps=1");
  Inputs inputs(setup);
  const auto testbed = build_stream(inputs, Fidelity::exact, [&](const Gauge& gauge, Span span) {
    busy += gauge.stage() == Stage::wire ? span.end - span.begin : 0ns;
  });
  testbed->world().run_until(Instant{9900us});
  CHECK(testbed->meters().totals()[Tally::delivered] == 20 * 64);
  CHECK(busy == 20 * 64 * 80ns);
}

}  // namespace
}  // namespace wiretwin::sim
