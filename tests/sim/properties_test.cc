#include <fmt/format.h>

#include <cmath>

#include "model/network/ceilings.h"
#include "model/rows/row_writer.h"
#include "sim/run/stream_cell.h"
#include "sim/simulator.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"
#include "tests/support/random_cells.h"

namespace wiretwin::sim {
namespace {

using namespace testing;

using namespace std::chrono_literals;

TEST_CASE("sent = delivered + dropped + in flight, for messages and for packets") {
  Cells cells;
  RandomCells random(1);
  Counts seen;
  for (int trial = 0; trial < trials(360); ++trial) {
    std::string settings = random.any();
    settings += trial % 3 == 0 ? random.workload() : "";
    settings += trial % 4 < 2 ? random.fabric() : "";
    settings += trial % 5 < 2 ? random.timing() : "";
    CAPTURE(settings);
    const Setup setup = cells.setup(settings);
    Inputs inputs(setup);
    const auto testbed = build_stream(inputs, trial % 2 == 0 ? Fidelity::exact : Fidelity::fast);
    testbed->world().run_until(Instant{4ms});
    const Counts counted = testbed->meters().totals();
    CHECK(counted[Tally::offered] > 0);
    CHECK(counted[Tally::offered] == counted[Tally::delivered] + counted.dropped() +
                                         static_cast<double>(testbed->messages_in_flight()));
    CHECK(counted.packets_on_their_way() == static_cast<double>(testbed->packets_in_flight()));
    const Count least_batch =
        setup.cell.workload_timeout > Duration{} ? 1 : setup.cell.workload_batch;
    CHECK(counted[Tally::call_launched] * static_cast<double>(least_batch) <=
          counted[Tally::delivered]);
    CHECK((!setup.cell.pfc || counted[Tally::packet_lost_at_switch] == 0));
    seen += counted;
  }
  for (const Tally tally :
       {Tally::dropped_at_switch, Tally::dropped_at_ring, Tally::packet_resent}) {
    CHECK((is_quick_run() || seen[tally] > 0));
  }
}

TEST_CASE("no cell or flow passes a ceiling") {
  Cells cells;
  RandomCells random(2);
  for (int trial = 0; trial < trials(140); ++trial) {
    std::string settings = random.any();
    settings += trial % 3 == 0 ? random.fabric() + " duration_s=0.01" : " duration_s=0.3";
    CAPTURE(settings);
    Setup setup = cells.setup(settings);
    const Row row = Simulator().run(setup);
    CHECK(known(row.outcome.gbps) <= ceilings_of(setup).lowest().in_gbps() * 1.001);
    for (const Outcome& flow : row.flows) {
      ++setup.cell.flow;
      CHECK(known(flow.gbps) <= ceilings_of(setup).lowest().in_gbps() * kCeilingMargin);
    }
  }
}

bool is_undisturbed(const Outcome& outcome) {
  return outcome.loss_pct == 0 && outcome.rnr_retries == 0 && outcome.ecn_marks.value_or(0) == 0;
}

TEST_CASE("a faster part never hurts a single flow that meets no loss, stall or mark") {
  constexpr std::array kFaster{
      "link_gbps=800",      "pcie_gen=6",      "cpu.fast_speed=1.5",    "nic.packet_time=20",
      "nic.duplex_time=10", "nic.latency=100", "pcie.read_latency=300", "pcie.cold_page_stall=0"};
  Cells cells;
  RandomCells random(6);
  int compared = 0;
  for (int trial = 0; trial < trials(120); ++trial) {
    const std::string settings = random.plain() +
                                 " pairs=1 rails=1 direction=one-way duration_s=1" +
                                 (trial % 3 == 0 ? " hosts=2 topology=switch " : " ");
    const char* const faster = kFaster.at(static_cast<std::size_t>(trial) % kFaster.size());
    CAPTURE(settings);
    CAPTURE(std::string(faster));
    const Outcome before = cells.predict(settings);
    const Outcome after = cells.predict(settings + faster);
    // A worker that sleeps when it finds nothing to do sleeps sooner on a faster core.
    const bool sleeps_sooner = after.limit() == Stage::worker_sleep && faster == kFaster[2];
    if (is_undisturbed(before) && is_undisturbed(after) && !sleeps_sooner) {
      CHECK(known(after.gbps) >= 0.99 * known(before.gbps));
      ++compared;
    }
  }
  CHECK(compared > trials(120) / 3);
}

TEST_CASE("an idle switch changes only the latency, and what follows from it" *
          doctest::skip(is_quick_run())) {
  Cells cells;
  RandomCells random(7);
  for (int trial = 0; trial < trials(80); ++trial) {
    const std::string settings = random.plain() + " hosts=2 duration_s=1 ";
    CAPTURE(settings);
    const Outcome direct = cells.predict(settings);
    const Outcome switched = cells.predict(settings + "topology=switch ecn=false");
    const Stage limit = switched.limit();
    if (is_wait(limit)) {
      CHECK(known(switched.gbps) <= 1.01 * known(direct.gbps));
    } else {
      CHECK(known(switched.gbps) == within(1, known(direct.gbps)));
    }
    CHECK(switched.drops_switch == 0);
  }
}

TEST_CASE("a setting that a row says it ignored changes none of its figures") {
  Cells cells;
  RandomCells random(8);
  int named = 0;
  for (int trial = 0; trial < trials(90); ++trial) {
    std::string settings = trial % 3 == 2 ? random.collective({"5000", "2MB"}) : random.any();
    settings += trial % 3 == 1 ? random.fabric() : "";
    settings +=
        trial % 2 == 0 ? random.workload() : " overlap=false fft_length=64 workload_batch=3";
    settings += " duration_s=2ms";
    CAPTURE(settings);
    const Setup setup = cells.setup(settings);
    const Row row = Simulator().run(setup);
    Cell without = setup.cell;
    without.known = setup.stated;
    for (const Setting& setting : wiretwin::settings()) {
      if (const Note* const note = find_note(row, Note::Kind::ignored_settings);
          note != nullptr &&
          note->text.find(fmt::format(" {},", setting.name)) != std::string::npos) {
        forget(without, setting.name);
        ++named;
      }
    }
    Cell bare{.overrides = setup.cell.overrides};
    for (const Setting& setting : wiretwin::settings()) {
      if (is_known(setting.read(without))) {
        setting.write(bare, setting.read(without));
      }
    }
    const Outcome plain = Simulator().run(cells.catalog().resolve(bare)).outcome;
    for (const auto figure :
         {&Outcome::gbps, &Outcome::time_us, &Outcome::latency_p99_us, &Outcome::gpu_pct}) {
      CHECK(plain.*figure == row.outcome.*figure);
    }
  }
  CHECK(named > trials(90));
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

TEST_CASE("the default mode agrees with --exact on workloads, which never stop the traffic" *
          doctest::skip(is_quick_run())) {
  Cells cells;
  RandomCells random(5);
  for (int trial = 0; trial < trials(30); ++trial) {
    std::string settings = random.any() + " duration_s=0.6";
    settings += random.workload();
    CAPTURE(settings);
    const double exact = known(cells.predict(settings, Fidelity::exact).packets);
    CHECK(known(cells.predict(settings).packets) == within(1, exact));
    CHECK(known(cells.predict(settings + " duration_s=0.15").packets) < exact);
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
  const std::string dpdk = "software=daqiri payload_bytes=1024 batch=256 link_gbps=100";
  const Outcome fast = cells.predict(dpdk);
  CHECK(known(fast.simulated_s) < 0.1);
  CHECK(fast.method == "trains extrapolated");
  CHECK(cells.predict(dpdk + " duration_s=1ms").method == "trains");
  const Outcome exact = cells.predict(dpdk + " duration_s=0.1", Fidelity::exact);
  CHECK(exact.method == "exact");
  CHECK(exact.simulated_s == 0.1);
  // One pair is on a slow core, and never reaches its share of the target.
  CHECK(known(cells.predict("transport=tcp pairs=6 target_gbps=50").simulated_s) < 1);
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
