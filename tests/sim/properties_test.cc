#include <fmt/format.h>

#include <cmath>

#include "model/network/ceilings.h"
#include "model/rows/row_writer.h"
#include "sim/simulation.h"
#include "sim/simulator.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"
#include "tests/support/random_cells.h"

namespace wiretwin::sim {
namespace {

using namespace testing;

using namespace std::chrono_literals;

TEST_CASE("sent = delivered + dropped + in flight") {
  Cells cells;
  RandomCells random(1);
  for (int trial = 0; trial < trials(240); ++trial) {
    std::string settings = random.any() + " duration_s=7ms";
    settings += trial < trials(120) ? "" : random.workload();
    CAPTURE(settings);
    const Simulation run =
        simulate(cells.setup(settings), trial % 2 == 0 ? Fidelity::exact : Fidelity::fast);
    CHECK(run.counted[Tally::offered] > 0);
    CHECK(run.counted[Tally::offered] == run.counted[Tally::delivered] + run.counted.dropped() +
                                             static_cast<double>(run.in_flight));
    const auto gathered = static_cast<double>(cells.setup(settings).cell.workload_batch);
    CHECK(run.counted[Tally::call_launched] * gathered <= run.counted[Tally::delivered]);
  }
}

TEST_CASE("no cell passes a ceiling") {
  Cells cells;
  RandomCells random(2);
  for (int trial = 0; trial < trials(100); ++trial) {
    const std::string settings = random.any() + " duration_s=0.3";
    CAPTURE(settings);
    CHECK(cells.gbps(settings) <= ceilings_of(cells.setup(settings)).lowest().in_gbps() * 1.001);
  }
}

TEST_CASE("a paced rate well below the limit is delivered whole") {
  Cells cells;
  RandomCells random(3);
  for (int trial = 0; trial < trials(60); ++trial) {
    const std::string settings = random.plain() + " batch=32 ";
    const double target = rounded_figure(0.3 * cells.gbps(settings + "duration_s=0.3"));
    CAPTURE(settings);
    CAPTURE(target);
    // A burst of 32 datagrams needs room.
    const Outcome outcome =
        cells.predict(fmt::format("{} socket_buffer_bytes=8MiB target_gbps={}", settings, target));
    CHECK(known(outcome.gbps) == within(0.7, target));
    CHECK(outcome.loss_pct == 0);
    CHECK(outcome.bottleneck == "pacer");
  }
}

void check_modes_agree(Cells& cells, const std::string& settings) {
  CAPTURE(settings);
  const Outcome fast = cells.predict(settings);
  const Outcome exact = cells.predict(settings, Fidelity::exact);
  CHECK(known(fast.gbps) == within(1, known(exact.gbps)));
  CHECK(std::abs(known(fast.loss_pct) - known(exact.loss_pct)) < 1);
}

TEST_CASE("the default mode agrees with --exact") {
  Cells cells;
  RandomCells random(4);
  for (int trial = 0; trial < trials(40); ++trial) {
    check_modes_agree(cells, random.any() + " duration_s=1");
  }
}

TEST_CASE("the default mode agrees with --exact on workloads, which never stop the traffic") {
  Cells cells;
  RandomCells random(5);
  for (int trial = 0; trial < trials(30); ++trial) {
    std::string settings = random.any() + " duration_s=0.6";
    settings += random.workload();
    CAPTURE(settings);
    Setup setup = cells.setup(settings);
    const double fast = simulate(setup, Fidelity::fast).run.totals[Tally::delivered];
    const double exact = simulate(setup, Fidelity::exact).run.totals[Tally::delivered];
    CHECK(fast == within(1, exact));
    setup.cell.duration /= 4;
    CHECK(simulate(setup, Fidelity::fast).run.totals[Tally::delivered] < exact);
  }
}

TEST_CASE("a receive ring of one entry loses the same in both modes") {
  Cells cells;
  check_modes_agree(cells, "transport=udp payload_bytes=242 rx_depth=1 duration_s=0.1");
  check_modes_agree(cells,
                    "software=daqiri transport=dpdk payload_bytes=347 pairs=2 direction=both "
                    "placement=shared batch=256 rx_depth=1 duration_s=0.3");
}

TEST_CASE("a slowly filling buffer is not steady state") {
  Cells cells;
  // Offered 0.5% more than the worker takes, the pool of 51,200 lasts half a second.
  const std::string dpdk = "software=daqiri payload_bytes=64 batch=256 ";
  const std::string settings =
      fmt::format("{} duration_s=2 target_gbps={}", dpdk, rounded_figure(1.005 * cells.gbps(dpdk)));
  const Outcome fast = cells.predict(settings);
  const Outcome exact = cells.predict(settings, Fidelity::exact);
  CHECK(known(exact.loss_pct) == within(10, 0.37));
  CHECK(known(fast.loss_pct) == within(5, known(exact.loss_pct)));
  CHECK(known(fast.latency_p50_us) == within(5, known(exact.latency_p50_us)));
}

TEST_CASE("one long paced batch is not steady state") {
  const double gbps = Cells().gbps(
      "transport=udp mtu=1500 payload_bytes=30853 link_gbps=10 target_gbps=3 batch=4096 "
      "duration_s=10");
  CHECK(gbps == within(2, 3));
}

TEST_CASE("a rare stall is not steady state") {
  Cells cells;
  const std::string settings =
      "software=daqiri transport=roce payload_bytes=126KiB tx_depth=24 rx_depth=22 "
      "rnr_timer_ms=655.36 duration_s=5";
  const Outcome exact = cells.predict(settings, Fidelity::exact);
  // Hundreds of messages pass between stalls.
  CHECK(known(exact.rnr_retries) > 0);
  CHECK(known(exact.packets) > 300 * known(exact.rnr_retries));
  check_modes_agree(cells, settings);
}

TEST_CASE("the default mode does stop early") {
  Cells cells;
  const Setup setup = cells.setup("software=daqiri payload_bytes=1024 batch=256 link_gbps=100");
  CHECK(simulate(setup, Fidelity::fast).run.simulated < 100ms);
  // One pair is on a slow core, and never reaches its share of the target.
  CHECK(
      simulate(cells.setup("transport=tcp pairs=6 target_gbps=50"), Fidelity::fast).run.simulated <
      1s);
}

TEST_CASE("fetching packets one at a time changes no saturated rate") {
  Cells cells;
  const std::string single = scratch_file("single.yaml", "nic: {burst_packets: 1}");
  for (const std::string settings :
       {"payload_bytes=8000", "payload_bytes=1024 rails=2 pcie_lanes=8",
        "software=daqiri payload_bytes=64", "transport=roce payload_bytes=1MiB pairs=2 rails=2"}) {
    CAPTURE(settings);
    CHECK(cells.gbps(fmt::format("{} platform={}", settings, single)) ==
          within(1, cells.gbps(settings)));
  }
}

TEST_CASE("the same seed gives the same bytes on any number of threads") {
  Cells cells;
  const Plan plan = cells.plan(
      "software=daqiri transport=dpdk,roce,tcp,udp payload_bytes=512,4096 "
      "rx_depth=64 seed=1,2 duration_s=0.05");
  const auto rows = run_plan(plan, Simulator(), {.threads = 1});
  CHECK(format_rows(rows, Format::csv) ==
        format_rows(run_plan(plan, Simulator(), {.threads = 5}), Format::csv));
  CHECK(rows[4].outcome.packets != rows[5].outcome.packets);
}

}  // namespace
}  // namespace wiretwin::sim
