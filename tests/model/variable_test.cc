#include "model/scenario/variable.h"

#include <fmt/format.h>

#include "model/rows/row_writer.h"
#include "model/run/backend.h"
#include "sim/simulator.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

using namespace std::chrono_literals;

std::vector<Row> predicted(const Plan& plan) { return run_plan(plan, sim::Simulator(), {}); }

TEST_CASE("a platform's value can be swept, and changes only its own cell") {
  Cells cells;
  const std::string write = "software=perftest roce_op=write ";
  const Plan plan = cells.plan(write + "pcie.max_payload=128,256");
  REQUIRE(plan.setups.size() == 2);
  CHECK(plan.setups[0].platform.pcie.max_payload.count() == 128);
  CHECK(identity(plan.rows[0].cell) != identity(plan.rows[1].cell));
  const auto rows = predicted(plan);
  CHECK(known(rows[0].outcome.gbps) < 0.95 * known(rows[1].outcome.gbps));
  CHECK(rows[1].outcome.gbps == cells.gbps(write));
}

TEST_CASE("defaults follow an override, and stated settings do not") {
  Cells cells;
  CHECK(cells.setup("pcie.lanes=8").cell.pcie_lanes == 8);
  CHECK(cells.setup("pcie.lanes=8 pcie_lanes=2").cell.pcie_lanes == 2);
  const std::vector<Assignment> changes{{"dpdk.batch", 7.0}, {"dpdk.tx_depth", 9.0}};
  const Setup changed = with_changes(cells.setup("tx_depth=100 pcie.lanes=8"), changes);
  CHECK(changed.cell.batch == 7);
  CHECK(changed.cell.tx_depth == 100);
  CHECK(changed.cell.pcie_lanes == 8);
}

TEST_CASE("a scenario may nest values or name them with dots") {
  Cells cells;
  for (const char* yaml : {"pcie:\n  max_payload: [128, 512 B]\ngpu: {launch_cost: 9 us}",
                           "pcie.max_payload: [128, 512]\ncells: [{gpu: {launch_cost: 9us}}]"}) {
    const Plan plan = cells.plan_of({"s.yaml", yaml});
    REQUIRE(plan.setups.size() == 2);
    CHECK(plan.setups[1].platform.pcie.max_payload.count() == 512);
    CHECK(plan.setups[1].platform.gpu.launch_cost == 9us);
  }
  CHECK_HOLDS(refusal([&] { cells.plan_of({"s.yaml", "pcie: {gen: 3}\npcie.gen: 4"}); }),
              "duplicate key 'pcie.gen'");
  CHECK_HOLDS(refusal([&] { cells.plan("pcie.max_paylod=128"); }), "pcie.max_payload");
  CHECK_HOLDS(refusal([&] { cells.plan("pcie.max_payload=64"); }), "out of range");
}

TEST_CASE("overrides survive a results file") {
  Cells cells;
  const auto rows = predicted(cells.plan_of({"s.yaml", R"(
transport: roce
payload_bytes: 1MiB
cells:
  - pcie.max_payload: 128
  - {nic.pause_frames: false, roce.post_cost: 1.5 us, workload: fft}
  - link_gbps: 10
)"}));
  for (const Format format : {Format::csv, Format::jsonl}) {
    const std::string text = format_rows(rows, format);
    const Plan again = cells.plan_of({format == Format::csv ? "r.csv" : "r.jsonl", text});
    REQUIRE(again.rows.size() == 3);
    CHECK(again.setups[1].software.roce.post_cost == 1500ns);
    CHECK(again.rows[2].cell.overrides.empty());
    CHECK(format_rows(predicted(again), format) == text);
  }
}

TEST_CASE("shards together are the whole run, also when some are empty") {
  Cells cells;
  const Plan plan = cells.plan(
      "software=daqiri transport=roce payload_bytes=512,4096,8192 repeats=2 duration_s=0.01");
  const std::string unsplit = format_rows(predicted(plan), Format::csv);
  for (const int parts : {1, 4, 9}) {
    std::string joined;
    for (int part = 1; part <= parts; ++part) {
      const Plan shard = shard_of(plan, fmt::format("{}/{}", part, parts));
      CHECK(std::ssize(shard.rows) <= ceil_div(6, parts));
      joined += format_rows(predicted(shard), Format::csv, part == 1);
    }
    CHECK(joined == unsplit);
  }
  for (const char* part : {"0/4", "5/4", "1/0", "2", "a/b", "1.5/4"}) {
    CHECK_HOLDS(refusal([&] { shard_of(plan, part); }), "--shard");
  }
}

}  // namespace
}  // namespace wiretwin
