#include <fmt/format.h>

#include "model/scenario/scenario.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

using namespace std::chrono_literals;

std::string refusal_of(const std::string& yaml, const std::string& settings = "") {
  return refusal([&] { Cells().plan_of({"s.yaml", yaml}, settings); });
}

std::string numbers_up_to(int last) {
  std::string list = "[1";
  for (int i = 2; i <= last; ++i) {
    list += fmt::format(", {}", i);
  }
  return list + "]\n";
}

TEST_CASE("defaults come from the table, the platform and the software") {
  Cells cells;
  const Cell cell = cells.setup("").cell;
  CHECK(cell.platform == "dgx-spark");
  CHECK(cell.software == "wiretwin");
  CHECK(cell.link.in_gbps() == 200);
  CHECK(cell.mtu.count() == 9000);
  CHECK(cell.duration == 30s);
  CHECK(cell.overlap);
  CHECK(cells.setup("software=perftest").cell.transport == Transport::roce);
  const Cell large = cells.setup("software=daqiri transport=roce payload_bytes=8MB").cell;
  CHECK(large.tx_depth == 128);
  CHECK(large.rx_depth == 134);
  CHECK(large.rnr_timer == 640us);
}

TEST_CASE("units may be spelled out") {
  Cells cells;
  const Cell cell =
      cells
          .setup(
              "transport=RoCE payload_bytes=1.5MiB link_gbps=12.5GB/s target_gbps=500Mb/s "
              "duration_s=250ms rnr_timer_ms=640us overlap=no direction=One_Way")
          .cell;
  CHECK(cell.payload.count() == 1'572'864);
  CHECK(cell.link.in_gbps() == 100);
  CHECK(cell.target.in_gbps() == 0.5);
  CHECK(cell.duration == 250ms);
  CHECK(cell.rnr_timer == 640us);
  CHECK_FALSE(cell.overlap);
}

TEST_CASE("a bare K, M or G is binary, and a range doubles") {
  Cells cells;
  const auto sizes = [&](const std::string& yaml) {
    std::vector<Count> bytes;
    const Plan plan = cells.plan_of({"s.yaml", "transport: roce\npayload_bytes: " + yaml}, "");
    bytes.reserve(plan.rows.size());
    for (const Row& row : plan.rows) {
      bytes.push_back(row.cell.payload.count());
    }
    return bytes;
  };
  CHECK(sizes("[4K, 4k, 1M, 1 G, 4kB]") == std::vector<Count>{4096, 4096, 1 << 20, 1 << 30, 4000});
  CHECK(sizes("8..1GiB").size() == 28);
  CHECK(sizes("[3..20, 1K .. 1K]") == std::vector<Count>{3, 6, 12, 1024});
  for (const char* const range : {"64..8", "8...64"}) {
    CHECK_HOLDS(refusal([&] { sizes(range); }), "payload_bytes");
  }
  CHECK_HOLDS(refusal_of("target_gbps: 0..8"), "no range");
}

TEST_CASE("lists multiply, the first slowest, and --set replaces one in its place") {
  Cells cells;
  const TextFile file{"s.yaml", "version: 1\npayload_bytes: [64, 256]\nbatch: [1, 2, 3]\n"};
  const Plan plan = cells.plan_of(file);
  REQUIRE(plan.rows.size() == 6);
  CHECK(plan.rows[1].cell.batch == 2);
  CHECK(plan.rows[3].cell.payload.count() == 256);
  const Plan replaced = cells.plan_of(file, "payload_bytes=100 mtu=1500,9000");
  REQUIRE(replaced.rows.size() == 6);
  CHECK(replaced.rows[5].cell.payload.count() == 100);
  CHECK(replaced.rows[1].cell.mtu.count() == 9000);
}

TEST_CASE("groups override the common settings, and each repeat is a row") {
  const Plan plan =
      Cells().plan_of({"s.yaml",
                       "pairs: 2\nrepeats: 2\ncells:\n  - {transport: tcp, pairs: &p [3, 4]}\n"
                       "  - {transport: udp, batch: *p}\n"});
  REQUIRE(plan.rows.size() == 8);
  CHECK(plan.rows[3].cell.pairs == 4);
  CHECK(plan.rows[3].outcome.rep == 2);
  CHECK(plan.rows[7].cell.pairs == 2);
  CHECK(plan.rows[7].cell.batch == 4);
}

TEST_CASE("an error names the file, the line, the setting and what would be right") {
  const auto cases = std::to_array<std::pair<const char*, const char*>>({
      {"mtu: 1500\npaylod_bytes: 64",
       "s.yaml:2: 'paylod_bytes': no such setting; did you mean 'payload_bytes'?"},
      {"\nplatform: dgx-sparc",
       "s.yaml:2: platform: 'dgx-sparc' is neither built in nor a file; did you mean 'dgx-spark'?"},
      {"transport: rocee", "s.yaml:1: transport: 'rocee' is not known; did you mean 'roce'?"},
      {"link_gbps: nan",
       "s.yaml:1: link_gbps: 'nan' is not a number; expected a number from 0.001 to 10000 Gb/s"},
      {"link_gbps: .inf", "is not a number"},
      {"link_gbps: 1e999", "is out of range"},
      {"target_gbps: -1", "is out of range"},
      {"pairs:\n  - 1\n  - 0", "s.yaml:3: pairs: '0' is out of range"},
      {"batch: 1.5", "is not a whole number"},
      {"batch: 8.000", "is ambiguous"},
      {"batch: [1,024]", "is ambiguous"},
      {"batch: 1,2", "a sweep is written [a, b]"},
      {"payload_bytes: 4x", "has no known unit"},
      {"batch:", "batch: has no value"},
      {"batch: []", "batch: has no value"},
      {"batch: [[1]]", "a flat list"},
      {"mtu: 1500\nMTU: 9000", "s.yaml:2: duplicate key 'MTU', first given on line 1"},
      {"mtu: 1500\npayload_bytes: [1450,\n  1451]",
       "s.yaml:3: payload_bytes: 1451 does not fit a DPDK packet at mtu 1500; use at most 1450, or "
       "an mtu of at least 1501"},
      {"transport: udp\npayload_bytes: 64KiB", "use at most 65507"},
      {"software: perftest\ntransport: tcp", "s.yaml:2: transport: perftest has no tcp; use roce"},
      {"rails: 3", "use at most 2"},
      {"pcie_lanes: 3", "is not a PCIe width"},
      {"version: 2", "this wiretwin reads version 1"},
      {"mtu: 1500\n---\nmtu: 9000", "a second YAML document"},
      {"mtu: [1500", "not valid YAML"},
      {",", "not valid YAML"},
      {"mtu:1500", "with a space after the colon"},
      {"# nothing", "the file is empty"},
  });
  for (const auto& [yaml, message] : cases) {
    CHECK_HOLDS(refusal_of(yaml), message);
  }
  CHECK_HOLDS(refusal_of("mtu: 1500", "batch"), "--set: 'batch' has no value");
  CHECK_HOLDS(refusal_of("mtu: 1500", "payload_bytes=8000"),
              "--set: payload_bytes: 8000 does not fit");
}

TEST_CASE("limits hold before anything expands") {
  const std::string thousand = numbers_up_to(1000);
  CHECK_HOLDS(refusal_of("batch: " + thousand + "seed: " + thousand + "payload_bytes: " + thousand),
              "s.yaml: 1000000000 cells were asked for; the limit is 100000");
  CHECK_HOLDS(refusal_of("batch: " + thousand, "repeats=101"), "101000 cells were asked for");
  CHECK(refusal_of("batch: " + thousand + "seed: " + thousand, "seed=1") == "accepted");
  CHECK_HOLDS(refusal_of("batch: " + std::string(100'000, '[')), "limit of 16 levels");
  CHECK_HOLDS(refusal_of("batch: " + std::string(20, '[') + std::string(20, ']')),
              "limit of 16 levels");
  CHECK_HOLDS(refusal_of("batch: &a [*a]"), "inside its own anchor");
  CHECK_HOLDS(refusal_of("#" + std::string(1 << 20, ' ')), "limit of 1 MiB");

  std::string laughs = "a0: &a0 " + numbers_up_to(10);
  for (int i = 1; i < 10; ++i) {
    laughs += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  }
  CHECK_HOLDS(refusal_of(laughs), "limit of 200000 values");
}

}  // namespace
}  // namespace wiretwin
