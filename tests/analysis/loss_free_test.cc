#include "analysis/loss_free.h"

#include "sim/simulator.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

Row search(const std::string& settings, double allowed_loss_pct) {
  Cells cells;
  const sim::Simulator simulator;
  return LossFreeSearch(simulator, allowed_loss_pct).run(cells.setup(settings));
}

TEST_CASE("the loss-free rate is what the receiver can take") {
  const std::string dpdk = "software=daqiri payload_bytes=64 batch=256";
  const double capacity = Cells().gbps(dpdk);
  const Row strict = search(dpdk, 0);
  CHECK(strict.outcome.loss_pct == 0);
  CHECK(strict.cell.target.in_gbps() == within(1.1, capacity));
  CHECK(search(dpdk, 10).cell.target.in_gbps() == within(1.1, capacity / 0.9));
}

TEST_CASE("a cell that loses nothing is tried once") {
  const Row row = search("transport=tcp", 0);
  CHECK_FALSE(row.cell.is_paced());
  CHECK_HOLDS(row.outcome.note, "of 1 tried");
}

TEST_CASE("where every batch overflows, no rate is claimed") {
  const Row row = search(
      "software=daqiri payload_bytes=64 rx_depth=1 rails=1 placement=shared duration_s=0.1", 0);
  CHECK(row.outcome.status == Status::failed);
  CHECK_FALSE(row.outcome.gbps.has_value());
}

}  // namespace
}  // namespace wiretwin
