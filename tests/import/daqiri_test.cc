#include <algorithm>

#include "model/rows/row_writer.h"
#include "tests/import/imports.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

std::string scenario_of(const std::string& text) {
  const TextFile file{"bench.yaml", text};
  return import_files({&file, 1}, {}, Cells().catalog()).scenario.value_or("");
}

TEST_CASE("runs.csv: a socket's rate is the one received, and its target is each pair's") {
  const Plan plan = imported(fixture("runs.csv"));
  CHECK(shown(plan, "software transport payload_bytes batch pairs target_gbps duration_s rep") ==
        "daqiri dpdk 1024 4096 1 0 30 1 | daqiri roce 8388608 1 1 0 30 2 | "
        "daqiri udp 8000 1 4 20 30 1");
  CHECK(shown(plan, "gbps tx_gbps loss_pct") == "95.744 ? ? | 93.952 ? ? | 15 20 25");
  CHECK(shown(plan, "workload gemm_n") == "none 1024 | gemm 512 | none 1024");
  CHECK_HOLDS(plan.rows.front().outcome.note, "loss is unknown");
}

TEST_CASE("an older runs.csv: broken RoCE rows are joined, and sockets' zeros have failed") {
  const Plan plan = imported(fixture("runs_old.csv"));
  CHECK(shown(plan, "transport status gbps") ==
        "roce measured 78.643 | tcp failed ? | dpdk measured 19.456");
  CHECK_HOLDS(format_rows(plan.rows, Format::jsonl), R"("cpu_busy_mean":"12.5")");
}

TEST_CASE("an added column keeps its text, even under a name that wiretwin uses") {
  const Plan plan = imported("backend,payload,gbps,verdict\nrdma,4096,30,looks fine\n");
  CHECK_HOLDS(format_rows(plan.rows, Format::jsonl), R"("daqiri_verdict":"looks fine")");
}

TEST_CASE("the multi-queue sweep") {
  CHECK(shown(imported(fixture("multi_queue.csv")), "tx_queues rx_queues batch gbps") ==
        "1 2 10240 25.6");
}

TEST_CASE("runs.csv from a spreadsheet gives the same rows") {
  const std::string clean = fixture("runs.csv");
  std::string saved = clean;
  std::ranges::replace(saved, ',', ';');
  std::ranges::replace(saved, '.', ',');
  saved = "Bench runs;;\r\n\r\n" + edited(edited(saved, "backend", " Backend"), "dpdk", "DPDK");
  constexpr std::string_view kColumns = "transport duration_s gbps pps cpu_rx_pct";
  CHECK(shown(imported(saved), kColumns) == shown(imported(clean), kColumns));
}

TEST_CASE("a cut-off last row fails alone, and a wrong value names its line") {
  const std::string text = fixture("runs.csv");
  CHECK(shown(imported(text.substr(0, text.find(",20,15") + 5)), "status gbps") ==
        "measured 95.744 | measured 93.952 | failed ?");
  CHECK_HOLDS(refusal([&] { imported(edited(text, "cpp,rdma", "cpp,pigeon")); }),
              "paste:3: backend: 'pigeon'");
}

TEST_CASE("bench YAML becomes a scenario that holds no address") {
  const std::string raw = scenario_of(fixture("bench_raw.yaml"));
  CHECK(raw ==
        "version: 1\nsoftware: daqiri\ntransport: dpdk\npayload_bytes: 1000\nbatch: 2048\n"
        "dpdk.pool_buffers: 40000\ntx_queues: 1\nrx_queues: 2\n");
  CHECK(shown(Cells().plan_of({"s.yaml", raw}), "payload_bytes rx_queues") == "1000 2");
  CHECK(scenario_of(fixture("bench_roce.yaml")) ==
        "version: 1\nsoftware: daqiri\ntransport: roce\npayload_bytes: 65536\ntx_depth: 16\n"
        "rx_depth: 20\npairs: 1\ndirection: one-way\n");
  CHECK_HOLDS(scenario_of(edited(fixture("bench_raw.yaml"), "cpu_core: 15", "cpu_core: 16")),
              "placement: shared");
}

TEST_CASE("a scenario is not taken for a tool's output") {
  const std::string text = "# As ib_write_bw's BW Test, or iperf3: -c\ntransport: tcp\n";
  for (const char* name : {"s.yaml", "standard input"}) {
    CHECK(shown(plan_any_file({name, text}, {}, Cells().catalog()), "transport status") == "tcp ?");
  }
}

}  // namespace
}  // namespace wiretwin
