#include <set>

#include "model/network/ceilings.h"
#include "sim/simulator.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::testing {
namespace {

using sim::Fidelity;

std::string incast(const std::string& more) {
  return "transport=roce payload_bytes=64KiB hosts=17 pattern=incast " + more;
}

TEST_CASE("an incast is lossless and fair with PFC, and loses packets and goodput without") {
  Cells cells;
  const Outcome lossless = cells.predict(incast("duration_s=0.2"));
  CHECK(lossless.loss_pct == 0);
  CHECK(lossless.retries == 0);
  CHECK(lossless.pause_frames > 0);
  CHECK(lossless.ecn_marks > 0);
  CHECK(lossless.fairness > 0.99);
  CHECK(known(lossless.gbps) ==
        within(8, cells.gbps("transport=roce payload_bytes=64KiB hosts=2")));
  for (const char* lossy : {"duration_s=0.2 pfc=false", "duration_s=0.2 pfc=false ecn=false"}) {
    const Outcome outcome = cells.predict(incast(lossy));
    CHECK(outcome.drops_switch > 0);
    CHECK(outcome.retries > 0);
    CHECK(outcome.pause_frames == 0);
    CHECK(known(outcome.gbps) < 0.9 * known(lossless.gbps));
    CHECK(outcome.bottleneck == "retransmit");
  }
}

TEST_CASE("without ECN, the receiver's rail pauses an incast's senders") {
  const Outcome outcome = Cells().predict(incast("ecn=false"));
  CHECK(outcome.bottleneck == "pcie_rx");
  CHECK(outcome.paused_pct > 90);
  CHECK(outcome.ecn_marks == 0);
  CHECK(outcome.fairness > 0.999);
}

TEST_CASE("two hosts through a switch get the direct figure, later") {
  Cells cells;
  for (const std::string settings :
       {"transport=dpdk", "transport=udp", "transport=tcp", "transport=roce payload_bytes=1MiB",
        "direction=both", "transport=roce tx_depth=2 payload_bytes=1MiB link_gbps=25"}) {
    INFO(settings);
    CHECK(cells.gbps(settings + " topology=switch") ==
          within(1, cells.gbps(settings + " hosts=2")));
  }
  const std::string idle = "transport=roce target_gbps=1 hosts=2";
  CHECK(known(cells.predict(idle + " topology=switch").latency_p50_us) >
        known(cells.predict(idle).latency_p50_us) + 0.6);
}

TEST_CASE("a host receives no more from many senders than from one") {
  Cells cells;
  const std::string fft =
      "software=daqiri payload_bytes=256 workload=fft target_gbps=60 pattern=incast hosts=";
  const Outcome one = cells.predict(fft + "2");
  const Outcome two = cells.predict(fft + "3");
  CHECK(known(one.loss_pct) > 20);
  CHECK(known(two.loss_pct) == within(1, known(one.loss_pct)));
  CHECK(known(two.gpu_pct) == within(1, known(one.gpu_pct)));
  CHECK(two.cpu_rx_pct == one.cpu_rx_pct);
  CHECK(cells.gbps("payload_bytes=64 hosts=9 pattern=incast") ==
        within(1, cells.gbps("payload_bytes=64 hosts=2 tx_queues=4 nic.packet_time=1")));
}

TEST_CASE("batches that meet overflow a buffer, though their mean rate fits") {
  const std::string batches =
      "payload_bytes=8000 hosts=5 pattern=incast pfc=false link_gbps=25 target_gbps=15 batch=4096 "
      "switch.buffer=1MiB duration_s=1";
  for (const Fidelity fidelity : {Fidelity::fast, Fidelity::exact}) {
    CHECK(known(Cells().predict(batches, fidelity).loss_pct) == within(2, 75));
  }
}

TEST_CASE("read requests and acknowledgements take their time on every cable") {
  Cells cells;
  const std::string reads =
      "transport=roce roce_op=read direction=both link_gbps=10 payload_bytes=64 hosts=2 pairs=8 ";
  // An answer of 150 B and a request of 98 B for each 64 B.
  CHECK(cells.gbps(reads) == within(0.1, 10.0 * 64 / 248));
  CHECK(cells.gbps(reads + "topology=switch") == within(0.1, 10.0 * 64 / 248));
  const std::string rails =
      "transport=tcp pcie_lanes=1 rails=2 payload_bytes=1MiB pairs=3 hosts=2 ";
  CHECK(cells.gbps(rails + "topology=switch") == within(1, cells.gbps(rails)));
}

TEST_CASE("a fabric's latency is its own") {
  Cells cells;
  const Outcome brief = cells.predict(
      "transport=roce hosts=9 pattern=incast payload_bytes=1MiB duration_s=0.001", Fidelity::exact);
  CHECK(known(brief.latency_p999_us) < 1000);
  const auto latency_at = [&](const std::string& gbps) {
    const std::string file =
        scratch_file("at" + gbps + ".yaml",
                     "hosts: [a, b]\nswitches: [s]\ncables: [{from: a, to: s, gbps: " + gbps +
                         "}, {from: b, to: s, gbps: " + gbps + "}]\n");
    return known(cells.predict("batch=1024 target_gbps=1 topology=" + file).latency_p50_us);
  };
  CHECK(latency_at("10") == within(10, 5 * latency_at("50")));
}

TEST_CASE("TCP loses packets at a small buffer, sends them again, and still fills the cable") {
  Cells cells;
  const std::string settings = "transport=tcp hosts=9 pattern=incast link_gbps=10 duration_s=0.5 ";
  const Outcome lossy = cells.predict(settings + "pfc=false switch.buffer=128KiB");
  CHECK(lossy.drops_switch > 0);
  CHECK(known(lossy.retries) == within(2, known(lossy.drops_switch)));
  CHECK(known(lossy.gbps) == within(5, cells.gbps(settings)));
  CHECK(cells.predict(settings).retries == 0);
}

TEST_CASE("a port that is at its packet rate in both directions still receives") {
  Cells cells;
  const std::string both = "payload_bytes=64 hosts=2 pairs=2 rails=2 direction=both ";
  const Outcome unpaused = cells.predict(both + "nic.pause_frames=false");
  CHECK(known(unpaused.gbps) == within(2, cells.gbps(both)));
  CHECK(unpaused.bottleneck == "nic_duplex");
}

TEST_CASE("RoCE sends nothing again on a slow cable that loses nothing") {
  const Outcome outcome = Cells().predict(
      "transport=roce topology=switch pfc=false link_gbps=0.01 pairs=4 payload_bytes=1MiB "
      "duration_s=100");
  CHECK(outcome.retries == 0);
  CHECK(known(outcome.gbps) > 0.009);
}

TEST_CASE("trains are split at a small buffer, so the default run agrees with the exact one") {
  Cells cells;
  for (const std::string settings :
       {"transport=roce payload_bytes=64KiB topology=leaf-spine hosts_per_leaf=2 spines=1",
        "transport=udp software=daqiri payload_bytes=65507 target_gbps=10 pattern=incast "
        "pfc=false"}) {
    const std::string cell = settings + " hosts=6 switch.buffer=128KiB duration_s=0.05";
    CHECK(cells.gbps(cell) == within(3, cells.gbps(cell, Fidelity::exact)));
  }
}

TEST_CASE("RoCE recovers from loss under every operation") {
  Cells cells;
  for (const char* op : {"send", "write", "read"}) {
    const std::string settings = incast(
                                     "hosts=4 link_gbps=10 pfc=false ecn=false "
                                     "switch.buffer=128KiB nic.ack_timeout=200 roce_op=") +
                                 op;
    INFO(settings);
    const Outcome early = cells.predict(settings + " duration_s=0.05", Fidelity::exact);
    CHECK(early.retries > 0);
    CHECK(known(cells.predict(settings + " duration_s=0.1", Fidelity::exact).packets) >
          1.5 * known(early.packets));
  }
}

TEST_CASE("a pattern's ceiling is that of the hosts that it fills") {
  Cells cells;
  const double one = ceilings_of(cells.setup("hosts=2")).wire.in_gbps();
  for (const auto& [settings, cables] : {std::pair{"pattern=pairs", 3},
                                         {"pattern=incast", 1},
                                         {"pattern=all-to-all", 6},
                                         {"pattern=all-to-all flow=7", 1},
                                         {"pattern=one-to-many topology=ring", 2}}) {
    CHECK(ceilings_of(cells.setup(std::string("hosts=6 ") + settings)).wire.in_gbps() ==
          within(1e-6, one * cables));
  }
}

TEST_CASE("every transport fills a slow incast's cable, or keeps its pace") {
  Cells cells;
  for (const std::string transport : {"dpdk", "roce", "tcp", "udp"}) {
    const std::string settings =
        "hosts=4 pattern=incast ecn=false link_gbps=2 transport=" + transport;
    INFO(settings);
    CHECK(cells.gbps(settings) == within(1, ceilings_of(cells.setup(settings)).wire.in_gbps()));
    const Outcome paced = cells.predict(settings + " target_gbps=0.5");
    CHECK(known(paced.gbps) == within(1, 0.5));
    CHECK(paced.bottleneck == "pacer");
  }
}

TEST_CASE("a buffer that fills slowly is not taken for a steady state") {
  const Outcome outcome = Cells().predict(
      "hosts=3 pattern=incast pfc=false link_gbps=10 payload_bytes=8000 target_gbps=10.2");
  CHECK(known(outcome.loss_pct) == within(10, 100 * (1 - 10.0 * 8064 / 8088 / 10.2)));
}

TEST_CASE("the default run agrees with the exact one, and a seed repeats") {
  Cells cells;
  for (const char* ecn : {"ecn=true", "ecn=false"}) {
    const std::string settings = incast("hosts=5 link_gbps=25 duration_s=0.6 ") + ecn;
    const Outcome fast = cells.predict(settings);
    CHECK(known(fast.gbps) == within(2, cells.gbps(settings, Fidelity::exact)));
    CHECK(fast.flow_gbps_min == cells.predict(settings).flow_gbps_min);
  }
}

TEST_CASE("flows that ECMP puts on one spine share it") {
  Cells cells;
  std::set<Count> cables_filled;
  const std::string two_flows = "hosts=4 spines=2 link_gbps=25 payload_bytes=8000 seed=";
  for (const Setup& setup : cells.plan(two_flows + "1,2,3,4,5,6,7,8").setups) {
    const double filled = known(sim::Simulator().run(setup).outcome.gbps) / 25;
    CHECK(filled == within(1, std::round(filled)));
    cables_filled.insert(nearest(filled));
  }
  CHECK(cables_filled == std::set<Count>{1, 2});
}

TEST_CASE("a slow cable slows its own flow, and through PFC its neighbour") {
  Cells cells;
  const std::string settings =
      "transport=roce payload_bytes=1MiB link_gbps=40 topology=" +
      scratch_file("racks.yaml",
                   "hosts: [a, b, c, d]\nswitches: [left, right]\ncables: [[a, left], [b, left], "
                   "[left, right], [c, right], {from: d, to: right, gbps: 5}]\n");
  const Outcome victim = cells.predict(settings + " ecn=false flow=1");
  CHECK(victim.bottleneck == "pause");
  CHECK(victim.gbps < 7);

  const Row row = sim::Simulator().run(cells.setup(settings));
  CHECK_HOLDS(row.outcome.note, "flow 2 is the slowest, and its fullest link is right to d");
  REQUIRE(row.flows.size() == 2);
  CHECK(row.flows[0].gbps > 25);
  CHECK(known(row.flows[1].gbps) == within(10, 4.9));
  const Outcome slow = cells.predict(settings + " flow=2");
  CHECK(slow.gbps == row.flows[1].gbps);
  CHECK(slow.src_host == "b");
  CHECK(slow.dst_host == "d");
}

TEST_CASE("a ring's PFC deadlock is reported") {
  const Outcome outcome =
      Cells().predict("hosts=8 topology=ring pattern=all-to-all link_gbps=25 switch.buffer=256KiB");
  CHECK_HOLDS(outcome.note, "PFC deadlock");
  CHECK(outcome.bottleneck == "pause");
  CHECK(outcome.gbps < 1);
}

TEST_CASE("pauses in a loop get a warning before any deadlock") {
  Cells cells;
  const std::string ring = "hosts=6 link_gbps=25 duration_s=0.05 topology=";
  CHECK_HOLDS(cells.predict(ring + "ring pattern=all-to-all").note, "can end in a deadlock");
  const Outcome star = cells.predict(ring + "switch pattern=incast");
  CHECK(star.pause_frames > 0);
  CHECK(star.note.find("deadlock") == std::string::npos);
}

TEST_CASE("a fabric that is too large is deferred") {
  Cells cells;
  CHECK_HOLDS(cells.predict("hosts=65536 pattern=all-to-all").note, "at most 1024 hosts");
  CHECK(cells.predict("hosts=100 pattern=all-to-all").status == Status::deferred);
}

}  // namespace
}  // namespace wiretwin::testing
