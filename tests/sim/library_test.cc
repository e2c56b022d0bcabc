// What another program can do with the public headers alone.
#include "analysis/api/analysis.h"
#include "sim/simulation.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::sim {
namespace {

using namespace testing;

using namespace std::chrono_literals;

/// Hosts on one switch.
struct Star {
  Star(const Setup& setup, int size, Rate rate) : top(simulation.add_switch("top", setup)) {
    for (int i = 0; i < size; ++i) {
      hosts.push_back(simulation.add_host("h" + std::to_string(i), setup));
      simulation.connect(hosts.back(), top, rate);
    }
  }

  Simulation simulation;
  NodeId top;
  std::vector<NodeId> hosts;
};

TEST_CASE("a program's network gives the figures of the same cell") {
  Cells cells;
  const std::string stream = "transport=roce payload_bytes=4096 link_gbps=25 ";
  const Setup setup = cells.setup(stream);
  Simulation pair;
  const NodeId a = pair.add_host("a", setup);
  const NodeId b = pair.add_host("b", setup);
  pair.connect(b, a, Rate::gbps(25));
  pair.install_stream(a, b, setup);
  const Outcome own = pair.run(30s).total.outcome;
  const Outcome cell = cells.predict(stream + "hosts=2");
  CHECK(own.gbps == cell.gbps);
  CHECK(own.latency_p50_us == cell.latency_p50_us);
  CHECK(own.bottleneck == cell.bottleneck);
}

TEST_CASE("hosts of different platforms and flows of different transports share one port") {
  Cells cells;
  const Setup udp = cells.setup("transport=udp payload_bytes=1000 target_gbps=3 batch=1 pfc=false");
  Star star(udp, 2, Rate::gbps(10));
  const NodeId orin = star.simulation.add_host("orin", cells.setup("platform=igx-orin"));
  star.simulation.connect(orin, star.top, Rate::gbps(100));
  star.simulation.install_stream(star.hosts[1], star.hosts[0], udp);
  star.simulation.install_stream(orin, star.hosts[0],
                                 cells.setup("transport=tcp payload_bytes=1MiB"));
  const Counters counters = star.simulation.run(500ms);
  REQUIRE(counters.flows.size() == 2);
  CHECK(known(counters.flows[0].outcome.gbps) == within(2, 3));
  CHECK(known(counters.flows[1].outcome.gbps) == within(2, (10 - 3 * 1.066) * 8948 / 9038));
  CHECK(counters.flows[1].outcome.src_host == "orin");
  const auto port = std::ranges::find(counters.ports, "top to h0", &PortCounters::name);
  REQUIRE(port != counters.ports.end());
  CHECK(port->busy_pct > 99);
  CHECK(port->peak_queue > mebibytes(1));
}

class FixedPace final : public CongestionControl {
  Rate rate(Instant /*now*/) override { return Rate::gbps(4); }
};

class FixedWindow final : public CongestionControl {
  Bytes window() const override { return kibibytes(16); }
};

TEST_CASE("RoCE and TCP keep to a program's own rate or window") {
  Cells cells;
  for (const std::string transport : {"roce", "tcp"}) {
    CAPTURE(transport);
    const Setup setup =
        cells.setup("payload_bytes=1MiB switch.cable_delay=10us transport=" + transport);
    const auto run = [&]<class Control>(const Control& /*kind*/) {
      Star star(setup, 2, Rate::gbps(100));
      star.simulation.install_stream(
          star.hosts[0], star.hosts[1], setup,
          [](const ConnectionInfo&) { return std::make_unique<Control>(); });
      return star.simulation.run(1s).total.outcome;
    };
    CHECK(known(run(FixedPace{}).gbps) == within(2, 4 * 0.985));
    const Outcome windowed = run(FixedWindow{});
    CHECK(windowed.bottleneck == "congestion_window");
    // A round trip crosses four cables.
    CHECK(known(windowed.gbps) < kibibytes(16).bits() / 40e3);
    CHECK(known(windowed.gbps) > kibibytes(8).bits() / 50e3);
  }
}

/// Keeps four requests at a server whose disk takes 100 us for each.
class DiskClient final : public Application {
 public:
  DiskClient(const Setup& setup, NodeId client, NodeId server)
      : setup_(setup), client_(client), server_(server) {}

  void start(Environment& environment) override {
    answers = 0;
    CustomStage& disk = environment.add_stage({"disk", "The server's disk"});
    Connection& back = environment.connect(server_, client_, setup_,
                                           [this](Bytes) {
                                             ++answers;
                                             there_->send(Bytes{64});
                                           },
                                           {});
    there_ = &environment.connect(
        client_, server_, setup_,
        [&](Bytes) { disk.serve(100us, [&] { back.send(kibibytes(64)); }); }, {});
    for (int i = 0; i < 4; ++i) {
      environment.after(1us * i, [this] { there_->send(Bytes{64}); });
    }
  }

  Count answers = 0;

 private:
  const Setup& setup_;
  NodeId client_;
  NodeId server_;
  Connection* there_ = nullptr;
};

TEST_CASE("a program's application runs over either transport, and its stage can be the limit") {
  Cells cells;
  for (const std::string transport : {"roce", "tcp"}) {
    const Setup setup = cells.setup("transport=" + transport);
    Star star(setup, 2, Rate::gbps(100));
    DiskClient client(setup, star.hosts[0], star.hosts[1]);
    star.simulation.install(client);
    const Counters counters = star.simulation.run(100ms, Fidelity::exact);
    CHECK(client.answers == 999);
    CHECK(counters.total.outcome.bottleneck == "disk");
    CHECK(counters.total.outcome.method == "exact");
    CHECK(known(counters.flows.at(0).outcome.gbps) == within(0.01, 999 * 65536 * 8 / 0.1e9));
    CHECK(counters.flows.at(0).outcome.packets == 999);
  }
}

TEST_CASE("a network that cannot run is refused with the cause") {
  Cells cells;
  const Setup setup = cells.setup("");
  Star star(setup, 2, Rate::gbps(10));
  Simulation& simulation = star.simulation;
  CHECK_HOLDS(refusal([&] { simulation.run(1s); }), "nothing is installed");
  CHECK_HOLDS(refusal([&] { simulation.add_host("top", setup); }), "two nodes are named");
  CHECK_HOLDS(refusal([&] { simulation.connect(star.top, star.top, Rate::gbps(1)); }), "itself");
  CHECK_HOLDS(refusal([&] { simulation.connect(star.top, star.hosts[0], {}); }), "link_gbps");
  CHECK_HOLDS(refusal([&] { simulation.connect(star.top, NodeId{9}, {}); }), "not one of");
  CHECK_HOLDS(refusal([&] { simulation.install_stream(star.hosts[0], star.top, setup); }),
              "one host to another");
  simulation.install_stream(star.hosts[0], simulation.add_host("alone", setup), setup);
  CHECK_HOLDS(refusal([&] { simulation.run(1s); }), "'alone'");
}

/// A model in which nothing but the NIC's packet rate counts.
class PacketRateModel final : public Backend {
  Row run(const Setup& setup) const override {
    const double gbps = Rate::of(setup.cell.payload, setup.platform.nic.packet_time).in_gbps();
    return {.cell = setup.cell,
            .outcome = {.status = Status::predicted, .gbps = gbps, .bottleneck = "nic"}};
  }
};

TEST_CASE("compare and calibrate take a program's own backend") {
  Cells cells;
  const Plan measured = cells.plan_of(
      {"runs.csv",
       "payload_bytes,gbps,status\n100,10,measured\n200,20,measured\n300,30,measured\n"});
  const std::vector<Row> judged = compare(measured, PacketRateModel());
  REQUIRE(judged.size() == 3);
  CHECK(judged[0].judgement.verdict == Verdict::slow);
  const FittedPlatform fitted = calibrate(measured, cells.catalog(), PacketRateModel(), "runs.csv");
  const Setup after = cells.setup("platform=" + scratch_file("fitted.yaml", fitted.file));
  CHECK(to_microseconds(after.platform.nic.packet_time) == within(3, 0.08));
}

}  // namespace
}  // namespace wiretwin::sim
