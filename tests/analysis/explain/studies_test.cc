// The findings that docs/explaining.md draws from the design studies.
#include "model/run/backend.h"
#include "sim/simulator.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

std::vector<Row> study(const std::string& name) {
  Cells cells;
  const Plan plan = cells.plan_of(read_text_file("scenarios/" + name + ".yaml", mebibytes(1)));
  REQUIRE(plan.rows.size() >= 12);
  return run_plan(plan, sim::Simulator(), {.threads = 2});
}

TEST_CASE("200 Gb/s takes both rails, and large enough packets or enough connections") {
  for (const Row& row : study("study_fill_200")) {
    const Cell& cell = row.cell;
    CAPTURE(identity(cell));
    const Count least_payload = cell.transport == Transport::dpdk ? 512 : 4096;
    const bool is_enough =
        is_socket(cell.transport) ? cell.pairs >= 8 : cell.payload.count() >= least_payload;
    CHECK((known(row.outcome.gbps) > 190) == (cell.rails == 2 && is_enough));
  }
}

TEST_CASE("400 Gb/s takes Gen5 x16 or Gen6 x8, and twice that with cold buffers") {
  for (const Row& row : study("study_nic_400")) {
    const Cell& cell = row.cell;
    CAPTURE(identity(cell));
    const Count gen5_lanes = cell.pcie_lanes * (cell.pcie_gen == 6 ? 2 : 1);
    CHECK((row.outcome.bottleneck == "wire") ==
          (gen5_lanes >= (cell.software == "perftest" ? 16 : 32)));
  }
}

TEST_CASE("the receiving thread sets the smallest packet for an FFT, and the GPU for a GEMM") {
  for (const Row& row : study("study_smallest_packet")) {
    const Cell& cell = row.cell;
    CAPTURE(identity(cell));
    const bool is_fft = cell.workload == Workload::fft;
    const Count for_fft = cell.rx_queues == 1 ? 640 : 512;
    const bool is_too_small = cell.payload.count() < (is_fft ? for_fft : 4608);
    // Without pause frames, a little is lost at any size while kernels slow the NIC's writes.
    CHECK((is_too_small ? row.outcome.loss_pct > 0.5 : row.outcome.loss_pct < 1));
    const char* const receiver = cell.rx_queues == 1 ? "rx_worker" : "memory_rx";
    CHECK(is_too_small == (row.outcome.bottleneck == (is_fft ? receiver : "gpu")));
  }
}

}  // namespace
}  // namespace wiretwin
