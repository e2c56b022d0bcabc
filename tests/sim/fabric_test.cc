#include <set>

#include "model/network/ceilings.h"
#include "sim/fabric/settling.h"
#include "sim/simulator.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::testing {
namespace {

using sim::Fidelity;
using sim::fabric::Counted;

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

TEST_CASE("every packet is accounted for, and no flow passes its ceiling") {
  Cells cells;
  const Plan plan = cells.plan(
      "transport=dpdk,roce,tcp,udp pattern=pairs,incast,one-to-many,all-to-all pfc=true,false "
      "topology=ring,leaf-spine hosts=5 link_gbps=10 mtu=4200 payload_bytes=4000 duration_s=0.002 "
      "switch.buffer=256KiB nic.ack_timeout=300 direction=both");
  double lost = 0;
  for (Setup setup : plan.setups) {
    INFO(identity(setup.cell));
    sim::fabric::Network network(setup, Fidelity::exact);
    const sim::fabric::Counts counts = run_network(network).totals.total();
    CHECK(counts[Counted::delivered] > 0);
    CHECK(counts[Counted::sent] ==
          counts.ended() + static_cast<double>(network.packets_on_their_way()));
    CHECK((!setup.cell.pfc || counts[Counted::dropped_at_switch] == 0));
    lost += counts.dropped();

    const Row row = sim::Simulator().run(setup);
    CHECK(known(row.outcome.gbps) <= ceilings_of(setup).lowest().in_gbps() * kCeilingMargin);
    for (const Outcome& flow : row.flows) {
      ++setup.cell.flow;
      CHECK(known(flow.gbps) <= ceilings_of(setup).lowest().in_gbps() * kCeilingMargin);
    }
  }
  CHECK(lost > 0);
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
  CHECK_HOLDS(cells.predict("hosts=3 transport=tcp").note, "back-pressured");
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

TEST_CASE("a fabric that is too large is deferred") {
  Cells cells;
  CHECK_HOLDS(cells.predict("hosts=65536 pattern=all-to-all").note, "at most 1024 hosts");
  CHECK(cells.predict("hosts=100 pattern=all-to-all").status == Status::deferred);
}

}  // namespace
}  // namespace wiretwin::testing
