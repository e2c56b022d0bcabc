#include "model/scenario/catalog.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

using namespace std::chrono_literals;

const Provenance& origin_of(const std::vector<Provenance>& values, std::string_view name) {
  const Provenance* const found = find_named(values, name);
  REQUIRE(found != nullptr);
  return *found;
}

TEST_CASE("every built-in value but a specification has a source, or says that it has none") {
  Cells cells;
  const auto check = [](const StatedValues& values) {
    for (const auto& entry : values) {
      CAPTURE(entry.first);
      CHECK((entry.second.origin == Origin::spec || !entry.second.source.empty()));
    }
  };
  for (const char* const setting : {"platform", "software"}) {
    for (const std::string_view name : cells.catalog().built_in_names(setting)) {
      CAPTURE(name);
      const Description description = cells.catalog().describe(setting, std::string(name));
      check(description.values);
      for (const auto& profile : description.software_costs) {
        check(profile.second);
      }
    }
  }
}

TEST_CASE("no built-in platform takes a value from the Spark's fit") {
  Cells cells;
  for (const std::string_view name : cells.catalog().built_in_names("platform")) {
    for (const auto& entry : cells.catalog().describe("platform", std::string(name)).values) {
      CAPTURE(name);
      CAPTURE(entry.first);
      CHECK((name == "dgx-spark" ||
             entry.second.where.source.find("dgx-spark") == std::string::npos));
    }
  }
}

TEST_CASE(
    "a file's own values win over its parts, a later part over an earlier, and parts over the "
    "base") {
  Cells cells;
  const auto platform = [&](const std::string& name, const std::string& yaml) {
    return cells.setup("platform=" + scratch_file(name, yaml)).platform;
  };
  const Platform swapped =
      platform("a.yaml", "base: x86-cx7\nparts: [connectx-6, ConnectX-5]\npcie: {lanes: 8}");
  CHECK(swapped.pcie.gen == 3);
  CHECK(swapped.pcie.lanes == 8);
  CHECK(swapped.gpu.sms == 188);
  CHECK(platform("b.yaml", "base: x86-cx6\nparts: infiniband").nic.layer == LinkLayer::infiniband);
  CHECK(cells.setup("platform=priors/dgx-spark").platform.pcie.packet_time == 40ns);
  CHECK_HOLDS(refusal([&] { platform("c.yaml", "parts: [connectx7]"); }),
              "c.yaml:1: parts: 'connectx7' is not built in; did you mean 'connectx-7'?");
}

TEST_CASE("a file with one packet rate, as earlier fits have, gets no second one from the Spark") {
  Cells cells;
  const std::string file = scratch_file("earlier.yaml", "nic: {packet_time: 9 ns}");
  CHECK(cells.setup("platform=" + file).platform.pcie.packet_time == 9ns);
}

TEST_CASE("a platform carries costs for a profile with hyphens in its name") {
  Cells cells;
  const std::string file =
      scratch_file("late.yaml", "software: {daqiri-late-2026: {dpdk.consume_cost: 90 ns}}");
  CHECK(cells.setup("software=daqiri-late-2026 platform=" + file).software.dpdk.consume_cost ==
        90ns);
}

TEST_CASE("a platform file overrides its base, and a profile's costs") {
  Cells cells;
  const std::string file = scratch_file("wide.yaml", R"(
base: dgx-spark
pcie:
  lanes: {value: 16, origin: spec}
nic.link: 400 Gb/s
software:
  daqiri:
    dpdk: {consume_cost: 0.1 us}
)");
  const Setup setup = cells.setup("software=daqiri platform=" + file);
  CHECK(setup.cell.pcie_lanes == 16);
  CHECK(setup.cell.link.in_gbps() == 400);
  CHECK(setup.software.dpdk.consume_cost == 100ns);
  CHECK(origin_of(*setup.platform.provenance, "nic.link").origin == Origin::estimated);
  CHECK(origin_of(*setup.platform.provenance, "pcie.packet_time").origin == Origin::fitted);
  CHECK(cells.setup("software=daqiri").software.dpdk.consume_cost < 100ns);
}

TEST_CASE("without a base, what a file leaves out is an estimate") {
  Cells cells;
  const Setup setup = cells.setup("platform=" + scratch_file("other.yaml", "cpu: {clusters: 3}"));
  CHECK(setup.platform.cpu.clusters == 3);
  CHECK(origin_of(*setup.platform.provenance, "pcie.packet_time").origin == Origin::estimated);
}

TEST_CASE("with `base: none`, a file must give every value") {
  const std::string file = scratch_file("bare.yaml", "base: none\ncpu: {clusters: 3}");
  CHECK_HOLDS(refusal([&] { Cells().plan("platform=" + file); }), "cpu.fast_cores is missing");
}

TEST_CASE("a profile file gets the platform's costs of its base") {
  Cells cells;
  const std::string platform =
      "platform=" + scratch_file("slow.yaml", "software: {daqiri: {dpdk.consume_cost: 90 ns}}");
  const auto cost_with = [&](const std::string& name, const std::string& yaml) {
    return cells.setup(platform + " software=" + scratch_file(name, yaml))
        .software.dpdk.consume_cost;
  };
  CHECK(cost_with("deep.yaml", "base: daqiri\ndpdk: {rx_depth: 64}") == 90ns);
  CHECK(cost_with("own.yaml", "base: daqiri\ndpdk: {consume_cost: 7 ns}") == 7ns);
}

TEST_CASE("a scenario finds a platform file beside it") {
  scratch_file("study/mine.yaml", "nic: {link: 25}");
  const TextFile scenario{scratch_file("study/s.yaml", ""), "platform: mine.yaml"};
  CHECK(Cells().plan_of(scenario).rows.front().cell.link.in_gbps() == 25);
}

TEST_CASE("faults in a platform file are named") {
  const auto refusal_of = [](const std::string& yaml) {
    return refusal([&] { Cells().plan("platform=" + scratch_file("p.yaml", yaml)); });
  };
  CHECK_HOLDS(refusal_of("pcie:\n  lane: 8"),
              "p.yaml:2: 'pcie.lane' is not known here; did you mean 'pcie.lanes'?");
  CHECK_HOLDS(refusal_of("nic:\n  latency: -1 ns"),
              "p.yaml:2: nic.latency: '-1 ns' is out of range");
  CHECK_HOLDS(refusal_of("nic: {link: {value: 1, origin: guess}}"),
              "use one of: spec, fitted, estimated");
  CHECK_HOLDS(refusal_of("nic: {link: 1}\nnic.link: 2"), "duplicate key");
  CHECK_HOLDS(refusal_of("base: spark"), "did you mean 'dgx-spark'?");
  CHECK_HOLDS(refusal_of("version: 9"), "reads version 1");
  CHECK_HOLDS(refusal_of("software: {daqri: {}}"), "did you mean 'daqiri'?");
  CHECK_HOLDS(refusal_of("software: {wiretwin: {dpdk: {bacth: 1}}}"), "did you mean 'dpdk.batch'?");
}

TEST_CASE("with no base, a file gets only the values that a later release has added") {
  // These built-in files stand for such a release.
  const Catalog catalog({
      {"platforms/dgx-spark.yaml",
       "base: none\nnic: {link: 1, latency: 1, later: {value: 2, origin: spec}, own: 3}\nbus: "
       "{later: 4}"},
      {"software/wiretwin.yaml", "tcp: {later: 5}\nudp: {later: 6}"},
  });
  const auto values_of = [&](std::string_view setting, const std::string& yaml) {
    std::string values;
    for (const auto& [name, value] :
         catalog.describe(setting, testing::scratch_file("whole.yaml", "base: none\n" + yaml))
             .values) {
      values += name + "=" + value.text + (value.origin == Origin::estimated ? " " : "! ");
    }
    return values;
  };
  CHECK(values_of("platform", "nic: {link: 9, own: 8}") ==
        "bus.later=4 nic.later=2 nic.link=9 nic.own=8 ");
  CHECK(values_of("software", "tcp: {reader: true}") == "tcp.later=5 tcp.reader=true ");
}

}  // namespace
}  // namespace wiretwin
