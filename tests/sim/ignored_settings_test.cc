#include "sim/simulator.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::sim {
namespace {

using namespace testing;

std::string warning_for(const std::string& settings) {
  Cells cells;
  const Row row = Simulator().run(cells.setup(settings + " duration_s=1ms"));
  const Note* const note = find_note(row, Note::Kind::ignored_settings);
  return note != nullptr ? note->text : "";
}

TEST_CASE("a stated setting that the run never read is named") {
  CHECK_HOLDS(warning_for("transport=roce workload_us=100000 gemm_n=2048 overlap=false"),
              "ignores overlap, gemm_n, workload_us, which have");
  CHECK_HOLDS(warning_for("transport=tcp tx_depth=4"), "ignores tx_depth, which has");
  CHECK_HOLDS(warning_for("workload=fft gemm_n=64"), "ignores gemm_n,");
  CHECK_HOLDS(warning_for("transport=roce roce_op=write rx_depth=2"), "ignores rx_depth,");
  CHECK_HOLDS(warning_for("hosts=2 switch.buffer=1MiB"), "ignores switch.buffer,");
  CHECK_HOLDS(warning_for("hosts=3 pattern=incast ecn=false"), "ignores ecn,");
}

TEST_CASE("one that acts, has its default, or that another needs is not") {
  const char* const incast =
      "hosts=3 pattern=incast transport=roce payload_bytes=1MiB ecn=false switch.buffer=4MiB";
  for (const char* settings : {"transport=roce tx_depth=4 rx_depth=9", "workload=gemm gemm_n=64",
                               "overlap=true pairs=1", "mtu=9216 payload_bytes=9100", incast}) {
    CHECK(warning_for(settings) == "");
  }
}

}  // namespace
}  // namespace wiretwin::sim
