// Traffic files and cable events, against arithmetic and one real network.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "model/network/topology.h"
#include "model/traffic/traffic_plan.h"
#include "sim/flows/flow_mix.h"
#include "sim/simulator.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::testing {
namespace {

/// What a cable of 25 Gb/s carries of RoCE's data.
constexpr double kRoceOn25 = 25.0 * 4096 / 4178;

class TrafficCells : public Cells {
 public:
  /// A setting that names a new file.
  std::string file(const std::string& setting, const std::string& text,
                   const std::string& extension = "yaml") {
    return fmt::format(" {}={} ", setting,
                       scratch_file(fmt::format("{}{}.{}", setting, ++files_, extension), text));
  }
  std::string flows(const std::string& entries) {
    return file("traffic", "flows: [" + entries + "]");
  }
  Row run(const std::string& settings) { return sim::Simulator().run(setup(settings)); }

  /// Hosts a and b, with two ways between their switches.
  std::string two_ways(const std::string& events) {
    return file("topology",
                "hosts: [a, b]\nswitches: [left, up, down, right]\n"
                "cables: [[a, left], [left, up], [left, down], [up, right], [down, right], [b, "
                "right]]\n"
                "events: [" +
                    events + "]\n") +
           "link_gbps=25 ";
  }

 private:
  int files_ = 0;
};

TEST_CASE("one flow takes as long as its data needs on the cable") {
  TrafficCells cells;
  for (const auto& [transport, gbps] : {std::pair{"roce", kRoceOn25},
                                        {"tcp", 25.0 * 8948 / 9038},
                                        {"udp", 25.0 * 8972 / 9038},
                                        {"dpdk", 25.0 * 8950 / 9038}}) {
    CAPTURE(std::string(transport));
    const Row row = cells.run(
        cells.flows(fmt::format("{{from: 1, to: 2, transport: {}, bytes: 100MB, start_s: 0.01}}",
                                transport)) +
        "link_gbps=25");
    REQUIRE(row.flows.size() == 1);
    CHECK(known(row.flows[0].time_us) == within(1, 800e3 / gbps));
    CHECK(known(row.outcome.time_us) == within(0.01, 1e4 + known(row.flows[0].time_us)));
    CHECK(known(row.outcome.slowdown_p50) == within(0.1, 1));
    CHECK(row.flows[0].bottleneck == "wire");
  }
  const Row tiny = cells.run(cells.flows("{from: 1, to: 2, bytes: 64}") + "topology=direct");
  CHECK(known(tiny.flows[0].time_us) ==
        within(3, known(cells.predict("transport=roce payload_bytes=64 hosts=2 direction=ping-pong")
                            .latency_p50_us)));
}

TEST_CASE("flows that share a cable slow each other, and others do not") {
  TrafficCells cells;
  const Row row =
      cells.run(cells.flows("{from: [1, 2], to: 3, bytes: 50MB}, {from: 4, to: 5, bytes: 1MB}") +
                "link_gbps=25 ecn=false");
  REQUIRE(row.flows.size() == 3);
  CHECK(known(row.flows[0].slowdown_p50) == within(3, 2));
  CHECK(known(row.flows[1].slowdown_p50) == within(3, 2));
  CHECK(known(row.flows[2].slowdown_p50) == within(1, 1));
  REQUIRE(row.slowdowns.size() == 2);
  CHECK(row.slowdowns[0].up_to == Bytes{1'000'000});
  CHECK(row.slowdowns[1].flows == 2);
}

TEST_CASE("flows that last equal the pattern, each with its own settings and life") {
  TrafficCells cells;
  const std::string roce = "transport=roce payload_bytes=64KiB ecn=false ";
  CHECK(cells.gbps(roce + cells.flows("{from: 2-5, to: 1}")) ==
        within(0.5, cells.gbps(roce + "hosts=5 pattern=incast")));
  const std::string mixed =
      cells.flows(
          "{from: 1, to: 3, transport: udp, target_gbps: 5}, {from: 2, to: 3, transport: roce, "
          "target_gbps: 20, start_s: 0.1, duration_s: 0.2},"
          "{from: 3, to: 1, transport: dpdk, target_gbps: 10, burst_us: 100, burst_period_us: "
          "1000}") +
      "payload_bytes=8000 duration_s=10";
  const Row row = cells.run(mixed);
  CHECK(known(row.flows[0].gbps) == within(0.5, 5));
  CHECK(known(row.flows[1].gbps) == within(0.5, 20));
  CHECK(known(row.flows[2].gbps) == within(0.5, 1));
  CHECK(known(row.outcome.gbps) == within(0.5, 5 + 0.4 + 1));
  CHECK(row.outcome.simulated_s < 1);
  CHECK(cells.predict(mixed + " flow=2").gbps == row.flows[1].gbps);
}

TEST_CASE("a paced transfer takes its size over its rate") {
  TrafficCells cells;
  for (const std::string more :
       {"", ", payload_bytes: 1MB", ", transport: tcp", ", transport: dpdk"}) {
    CAPTURE(more);
    const Row row =
        cells.run(cells.flows("{from: 1, to: 2, bytes: 1MB, target_gbps: 0.1" + more + "}"));
    CHECK(known(row.flows[0].time_us) == within(1.5, 80e3));
  }
}

TEST_CASE("each flow's limit is that of its own life, and a pacer only if it keeps its target") {
  TrafficCells cells;
  const std::string roce = "transport=roce payload_bytes=64KiB link_gbps=25 duration_s=0.3";
  const Row crowded = cells.run(cells.flows("{from: [1, 2], to: 3, target_gbps: 20}") + roce);
  CHECK(crowded.outcome.bottleneck == "wire");
  CHECK(crowded.flows[0].bottleneck == "wire");
  const Row mixed = cells.run(
      cells.flows(
          "{from: 1, to: 2, target_gbps: 5}, {from: 3, to: 4, start_s: 0.1, duration_s: 0.01}") +
      roce);
  CHECK(mixed.flows[0].bottleneck == "pacer");
  CHECK(mixed.flows[1].bottleneck == "wire");
  CHECK(mixed.outcome.bottleneck != "pacer");
}

TEST_CASE("what has no effect in a file is named") {
  TrafficCells cells;
  CHECK_HOLDS(cells.predict(cells.flows("{from: 1, to: 2, bytes: 1MB, duration_s: 0.1}")).note,
              "ignores duration_s in line 1");
  CHECK_HOLDS(
      cells.predict(cells.two_ways("{at_s: 2, cable: [a, left], gbps: 5}") + "duration_s=1").note,
      "after the end of the run");
  CHECK_HOLDS(
      cells
          .predict(cells.file("topology",
                              "hosts: [{name: a, platform: dgx-spark}, b]\nswitches: [top]\n"
                              "cables: [[a, top], [b, top]]\n") +
                   "sender_platform=fpga")
          .note,
      "ignores sender_platform");
}

TEST_CASE("a collective among flows takes its usual time alone, and longer beside an incast") {
  TrafficCells cells;
  const std::string all_reduce =
      "{hosts: 1-4, software: nccl, collective: all_reduce, payload_bytes: 32MiB}";
  const double usual = known(
      cells.predict("software=nccl collective=all_reduce ranks=4 payload_bytes=32MiB").time_us);
  CHECK(known(cells.run(cells.flows(all_reduce)).flows[0].time_us) == within(1, usual));
  const Outcome beside =
      cells.run(cells.flows(all_reduce + ", {from: 5-8, to: 1, bytes: 20MB}")).flows[0];
  CHECK(beside.time_us > 1.3 * usual);
  CHECK(known(beside.slowdown_p50) == within(1, known(beside.time_us) / usual));
}

TEST_CASE("a flow that does not finish has no time, and the row says so") {
  TrafficCells cells;
  const Row cut =
      cells.run(cells.flows("{from: 1, to: 2, bytes: 1GB}") + "link_gbps=25 duration_s=0.01");
  CHECK(!cut.outcome.time_us);
  CHECK(!cut.flows[0].time_us);
  CHECK_HOLDS(cut.outcome.note, "1 of 1 flows had not finished");
  const Row lossy = cells.run(cells.flows("{from: 1-4, to: 5, transport: dpdk, bytes: 33MB}") +
                              "link_gbps=25 pfc=false switch.buffer=1MiB");
  CHECK(known(lossy.outcome.loss_pct) == within(2, 75));
  CHECK_HOLDS(lossy.outcome.note, "lost data for good");
}

TEST_CASE("Poisson arrivals fill their share of the cables, and all finish") {
  TrafficCells cells;
  const std::string sizes = scratch_file("sizes.csv", "bytes,share\n1000,0\n10000,0.8\n400000,1\n");
  const std::string settings =
      cells.flows("{from: all, to: all, load: 0.3, sizes: " + sizes + "}") +
      "hosts=16 topology=fat-tree link_gbps=25 duration_s=";
  const std::vector<PlannedFlow> planned = plan_traffic(cells.setup(settings + "0.2")).flows;
  double bits = 0;
  for (const PlannedFlow& flow : planned) {
    bits += flow.size.bits();
  }
  CHECK(bits / 0.2e9 == within(3, 0.3 * 16 * 25));
  for (const std::string transport : {"roce", "tcp pfc=false switch.buffer=200kB"}) {
    const Row row = cells.run(fmt::format("{}0.002 transport={}", settings, transport));
    CHECK(row.flows.size() > 500);
    // Where switches may drop, the clocks' drift adds up to a packet's time at each.
    CHECK(known(std::ranges::min(row.flows, {}, &Outcome::slowdown_p50).slowdown_p50) >
          (row.cell.pfc ? 0.99 : 0.75));
    CHECK(row.outcome.slowdown_p99 > 2 * known(row.outcome.slowdown_p50));
  }
}

TEST_CASE("messages and packets are conserved while flows come and go and cables fail") {
  TrafficCells cells;
  const std::string sizes = scratch_file("small.csv", "100,0\n100000,1\n");
  int seed = 0;
  for (const std::string kind :
       {"roce", "roce, roce_op: read", "roce, software: daqiri, direction: both", "tcp, pairs: 2",
        "udp", "udp, payload_bytes: 30000", "dpdk, tx_queues: 2",
        "dpdk, software: daqiri, workload: fft, workload_timeout_us: 50",
        "udp, direction: ping-pong", "tcp, stall_us: 30, stall_period_us: 100",
        "roce, burst_us: 5, burst_period_us: 50"}) {
    CAPTURE(kind);
    const Setup setup = cells.setup(
        cells.flows(fmt::format("{{from: all, to: all, load: 0.4, sizes: {}, transport: {}}}",
                                sizes, kind)) +
        cells.two_ways("{at_s: 0.001, cable: [left, up], gbps: 0}, {at_s: 0.002, cable: [left, "
                       "up], gbps: 5}, {at_s: 0.003, cable: [down, right], gbps: 0}") +
        fmt::format("duration_s=0.005 seed={} pfc={}", seed + 1, seed % 2 == 0));
    sim::Inputs inputs(setup);
    sim::ListedTraffic traffic(inputs);
    const auto testbed =
        traffic.build(++seed % 3 == 0 ? sim::Fidelity::exact : sim::Fidelity::fast, false);
    Count ended = 0;
    testbed->install(
        std::make_unique<sim::FlowMix>(*testbed, traffic, [&](const sim::EndedFlow&) { ++ended; }));
    testbed->start();
    for (const double seconds : {0.0011, 0.004, 20.0}) {
      testbed->world().run_until(Instant{from_seconds(seconds)});
      const sim::Counts counted = testbed->meters().totals();
      CHECK(counted[sim::Tally::offered] == counted[sim::Tally::delivered] + counted.dropped() +
                                                static_cast<double>(testbed->messages_in_flight()));
      CHECK(counted.packets_on_their_way() == static_cast<double>(testbed->packets_in_flight()));
    }
    CHECK(ended == traffic.size());
  }
}

TEST_CASE("a cable slows down, fails and returns") {
  TrafficCells cells;
  const std::string roce = "transport=roce payload_bytes=64KiB ecn=false duration_s=1 ";
  CHECK(cells.gbps(roce + cells.two_ways("{at_s: 0.2, cable: [a, left], gbps: 5}")) ==
        within(1, kRoceOn25 * (0.2 + 0.8 / 5)));
  const std::string paced = "transport=dpdk payload_bytes=8000 target_gbps=10 duration_s=1 ";
  const Outcome outage = cells.predict(
      paced +
      cells.two_ways(
          "{at_s: 0.1, cable: [b, right], gbps: 0}, {at_s: 0.4, cable: [b, right], gbps: 25}"));
  CHECK(known(outage.loss_pct) == within(1, 30));
  const Outcome cut =
      cells.predict(roce + cells.two_ways("{at_s: 0.1, cable: [b, right], gbps: 0}"));
  CHECK(known(cut.gbps) == within(1, kRoceOn25 / 10));
  CHECK_HOLDS(cut.note, "no way between a and b");
  CHECK_HOLDS(cells
                  .predict("software=nccl collective=all_reduce payload_bytes=64MiB" +
                           cells.two_ways("{at_s: 0.001, cable: [b, right], gbps: 0}"))
                  .note,
              "never ends");
}

TEST_CASE("traffic takes another path where there is one") {
  TrafficCells cells;
  // Whichever way it takes first, one of these failures meets it.
  const std::string failures = cells.two_ways(
      "{at_s: 0.01, cable: [left, up], gbps: 0}, {at_s: 0.02, cable: [left, up], gbps: 25}, {at_s: "
      "0.03, cable: [left, down], gbps: 0}");
  for (const std::string transport : {"roce", "tcp", "dpdk"}) {
    CAPTURE(transport);
    const std::string settings = "payload_bytes=8000 duration_s=0.2 transport=" + transport;
    const Outcome outcome = cells.predict(settings + failures);
    CHECK(outcome.drops_switch > 0);
    CHECK(known(outcome.gbps) == within(4, cells.gbps(settings + cells.two_ways(""))));
  }
  CHECK(
      cells.predict("software=nccl collective=all_reduce payload_bytes=128MiB" + failures).time_us >
      0);
}

TEST_CASE("a topology file's hosts have their own platforms") {
  TrafficCells cells;
  const std::string topology = cells.file("topology",
                                          "hosts: [gpu, {name: adc, platform: fpga}]\nswitches: "
                                          "[top]\ncables: [[gpu, top], [adc, top]]\n");
  const Outcome outcome = cells.predict(
      topology + cells.flows("{from: adc, to: gpu, transport: dpdk, target_gbps: 10}"));
  CHECK(known(outcome.gbps) == within(0.5, 10));
  CHECK(outcome.cpu_tx_pct == 0);
  CHECK_HOLDS(refusal([&] { cells.setup(topology + cells.flows("{from: gpu, to: adc}")); }),
              "can send but not receive");
}

TEST_CASE("a permutation on a fat tree gives every host one flow each way") {
  TrafficCells cells;
  const Row row = cells.run(
      "hosts=16 topology=fat-tree pattern=permutation transport=roce target_gbps=16 "
      "duration_s=0.1");
  std::set<std::string> receivers;
  for (const Outcome& flow : row.flows) {
    CHECK(flow.src_host != flow.dst_host);
    receivers.insert(flow.dst_host);
  }
  CHECK(receivers.size() == 16);
  const Topology tree = topology_of(row.cell, 16);
  CHECK(tree.names.size() == 16 + 20);
  CHECK(Router(tree).route(0, 15, 0).size() == 6);
}

TEST_CASE("CSV and YAML give the same flows, and a row gives its own figures again") {
  TrafficCells cells;
  const Row yaml = cells.run("software=perftest" +
                             cells.flows("{from: [1, 2], to: 3, bytes: 1MB}, {from: 3, to: 1, "
                                         "transport: roce, target_gbps: 5, start_s: 0.001}") +
                             "duration_s=0.01");
  const Row csv = cells.run(
      "software=perftest" +
      cells.file(
          "traffic",
          "From;To;Bytes;transport;target_gbps;start_s\r\n1 2;3;1MB;;;\r\n3;1;;RoCE;5;0,001\r\n",
          "csv") +
      "duration_s=0.01");
  CHECK(csv.outcome.time_us == yaml.outcome.time_us);
  CHECK(csv.outcome.gbps == yaml.outcome.gbps);
  CHECK(sim::Simulator().run(cells.catalog().resolve(yaml.cell)).outcome.time_us ==
        yaml.outcome.time_us);
}

TEST_CASE("a mistake in a traffic file gets its line and its cure") {
  TrafficCells cells;
  for (const auto& [entry, cure] : std::to_array<std::pair<std::string, std::string>>(
           {{"{from: 1, to: 9}", "a number from 1 to 4"},
            {"{from: 1, to: 1}", "name two"},
            {"{from: 1, too: 2}", "did you mean 'to'"},
            {"{from: 1, to: 2, pfc: false}", "set it in the scenario"},
            {"{from: 1, to: 2, start_s: 99}", "lengthen that"},
            {"{from: 1, to: 2, load: 0.3}", "add `sizes: FILE`"},
            {"{from: 1, to: 2, transport: dpdk, payload_bytes: 1MB}", "payload_bytes"},
            {"{from: all, to: all, load: 0.9, sizes: scenarios/traffic/web_search.csv}",
             "the limit is 1000000"}})) {
    const std::string traffic =
        cells.file("traffic", "flows:\n  - {from: 1, to: 2}\n  - " + entry + "\n");
    const std::string message = refusal([&] { cells.setup("hosts=4 link_gbps=400" + traffic); });
    CHECK_HOLDS(message, ".yaml:3");
    CHECK_HOLDS(message, cure);
  }
  CHECK_HOLDS(cells
                  .predict(cells.flows("{from: 1, to: 2, bytes: 1MB, socket_buffer_bytes: 1MB}") +
                           "tx_queues=2")
                  .note,
              "ignores tx_queues, socket_buffer_bytes in line 1 of the traffic");
}

TEST_CASE("a mistake in a file of sizes gets its line and its cure") {
  TrafficCells cells;
  for (const auto& [line, cure] : std::to_array<std::pair<std::string, std::string>>(
           {{"1,10000", "a size and then the share"},
            {"10000,1,1", "has 3 fields"},
            {"10,1", "sort by size"},
            {"10000,0.9", "ends at 1, or at 100"}})) {
    const std::string sizes = scratch_file("wrong.csv", "bytes,share\n100,0\n" + line + "\n");
    const std::string traffic = cells.flows("{from: 1, to: 2, load: 0.1, sizes: " + sizes + "}");
    const std::string message = refusal([&] { cells.setup(traffic); });
    CHECK_HOLDS(message, "wrong.csv:3");
    CHECK_HOLDS(message, cure);
  }
}

// The figures are Petronella's, from github.com/capetron/gb10-cluster-guide at 06d339f.
TEST_CASE("six Sparks on two switches" * doctest::skip(is_quick_run())) {
  TrafficCells cells;
  const Plan plan =
      cells.plan_of(read_text_file("scenarios/two_switches.yaml", mebibytes(1)), "duration_s=1");
  const std::vector<std::vector<double>> measured{
      {109.31, 109.22, 109.27}, {109.08}, {81.92, 81.90, 109.13}, {109.19, 109.10, 109.14}};
  for (std::size_t trial = 0; trial < measured.size(); ++trial) {
    const std::vector<Outcome> flows = sim::Simulator().run(plan.setups.at(trial)).flows;
    for (std::size_t i = 0; i < flows.size(); ++i) {
      const bool shares = trial == 2 && i < 2;
      CHECK(known(flows[i].gbps) == within(shares ? 20 : 4, measured[trial].at(i)));
      CHECK((flows[i].drops_switch > 0) == shares);
      CHECK(flows[i].bottleneck == (shares ? "retransmit" : "pcie_rx"));
      CHECK((!shares || (flows[i].retries > 0 &&
                         known(flows[i].gbps) == within(10, known(flows[1 - i].gbps)))));
    }
  }
}

}  // namespace
}  // namespace wiretwin::testing
