#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "analysis/calibrate/calibration.h"
#include "sim/simulator.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

Calibration fit(Cells& cells, const Plan& measured, bool is_other_machine = false) {
  return calibrate(measured, sim::Simulator(),
                   {.run = {.threads = 2},
                    .profiles = cells.catalog().built_in_names("software"),
                    .is_other_machine = is_other_machine});
}

/// Builds in the file that the fit would write, as `fitted`.
void adopt(Cells& cells, const Calibration& calibration) {
  cells.catalog().add_platform(
      "fitted", format_platform(cells.catalog().describe("platform", calibration.start),
                                calibration, "runs.csv"));
}

const FittedValue* fitted_value(const Calibration& calibration, std::string_view name) {
  const auto found = std::ranges::find(calibration.fitted, name,
                                       [](const FittedValue& value) { return value.prior.name; });
  return found == calibration.fitted.end() ? nullptr : &*found;
}

double value_of(const Calibration& calibration, std::string_view name) {
  const FittedValue* const value = fitted_value(calibration, name);
  return value != nullptr ? value->value : std::nan("");
}

constexpr std::string_view kSmallPackets =
    "software=daqiri transport=dpdk link_gbps=100 payload_bytes=64,96,128,1024 "
    "batch=1024,4096 rx_queues=1,2";
constexpr std::string_view kTruth = " dpdk.consume_cost=80 pcie.packet_time=50";

/// The Spark's cells, with the rates of a machine that has other values, and 2% noise.
Plan noisy_cells(Cells& cells, unsigned seed) {
  Plan measured = cells.plan(kSmallPackets);
  const std::vector<Row> truth =
      run_plan(cells.plan(std::string(kSmallPackets) + std::string(kTruth)), sim::Simulator(), {});
  std::mt19937 random(seed);
  std::normal_distribution noise(1.0, 0.02);
  for (std::size_t i = 0; i < truth.size(); ++i) {
    measured.rows[i].outcome = {.status = Status::measured};
    measured.rows[i].outcome.gbps = known(truth[i].outcome.gbps) * noise(random);
  }
  return measured;
}

TEST_CASE("known values come back, and those that the cells cannot see are named" *
          doctest::skip(is_quick_run())) {
  for (const unsigned seed : {1U, 2U}) {
    Cells cells;
    const Calibration calibration = fit(cells, noisy_cells(cells, seed));
    CAPTURE(format_report(calibration));
    CHECK(std::abs(value_of(calibration, "dpdk.consume_cost") / 80 - 1) < 0.05);
    CHECK(std::abs(value_of(calibration, "pcie.packet_time") / 50 - 1) < 0.05);
    CHECK(calibration.fitted.size() == 2);
    CHECK(std::ranges::count(calibration.unseen, "cpu.wake_latency") == 1);
    REQUIRE(calibration.held_out.size() == 1);
    CHECK(calibration.held_out.front().groups == 4);
    CHECK(std::ranges::max(calibration.held_out.front().errors) < 8);
  }
}

TEST_CASE("an outlier is named and does not bend the fit" * doctest::skip(is_quick_run())) {
  Cells cells;
  Plan measured = noisy_cells(cells, 3);
  measured.rows.front().outcome.gbps = known(measured.rows.front().outcome.gbps) / 3;
  const Calibration calibration = fit(cells, measured);
  CAPTURE(format_report(calibration));
  CHECK(calibration.outliers.size() == 1);
  CHECK(std::abs(value_of(calibration, "dpdk.consume_cost") / 80 - 1) < 0.05);
}

/// The cells as a machine with the `truth` would measure them, without noise.
Plan exact_cells(Cells& cells, const std::string& settings, const std::string& truth) {
  Plan measured = cells.plan(settings);
  const std::vector<Row> rows = run_plan(cells.plan(settings + truth), sim::Simulator(), {});
  for (std::size_t i = 0; i < rows.size(); ++i) {
    measured.rows[i].outcome = rows[i].outcome;
  }
  return measured;
}

TEST_CASE("a wild cell among four does not take a neighbour with it") {
  Cells cells;
  Plan measured =
      exact_cells(cells, "transport=tcp payload_bytes=64,1024,16KiB,1MiB duration_s=1", "");
  measured.rows[2].outcome.gbps = known(measured.rows[2].outcome.gbps) / 10;
  const Calibration calibration = fit(cells, measured);
  CAPTURE(format_report(calibration));
  REQUIRE(calibration.outliers.size() == 1);
  CHECK_HOLDS(calibration.outliers.front(), "payload_bytes=16384");
  CHECK(std::ranges::max(calibration.errors_after) < 1);
}

TEST_CASE("loss tells a slow receiver from a slow NIC, and without it the doubt is named") {
  Cells cells;
  Plan measured = exact_cells(cells, "transport=dpdk payload_bytes=64,512,2048 duration_s=1",
                              " dpdk.consume_cost=40");
  const Calibration with_loss = fit(cells, measured);
  CAPTURE(format_report(with_loss));
  CHECK(value_of(with_loss, "dpdk.consume_cost") == within(5, 40));
  adopt(cells, with_loss);
  CHECK(cells.predict("platform=fitted transport=dpdk payload_bytes=64").bottleneck == "rx_worker");

  for (Row& row : measured.rows) {
    row.outcome = {.gbps = row.outcome.gbps};
  }
  const Calibration without = fit(cells, measured);
  CAPTURE(format_report(without));
  const FittedValue* const blamed = fitted_value(without, "pcie.packet_time");
  REQUIRE(blamed != nullptr);
  CHECK(std::ranges::count(blamed->stands_in_for, "wiretwin:dpdk.consume_cost") == 1);
  CHECK(blamed->uncertainty_pct > 20);
  CHECK(std::ranges::count(without.next_cells.at(0).settings, "rx_queues=2") == 1);
}

TEST_CASE("rows that passed no NIC move no value of one") {
  Cells cells;
  const auto fitted_to = [&](const std::string& device) {
    const std::string rows =
        fmt::format("payload_bytes,gbps,versions\n64,9,{0}\n1024,45,{0}\n8000,60,{0}\n", device);
    const Calibration calibration = fit(cells, cells.plan_of({"a.csv", rows}, "transport=dpdk"));
    return std::ranges::count_if(calibration.fitted, [](const FittedValue& value) {
      return value.prior.name.starts_with("pcie.") || value.prior.name.starts_with("nic.");
    });
  };
  CHECK(fitted_to("DPDK 22.11.4 mlx5_pci") > 0);
  CHECK(fitted_to("DPDK 22.11.4 net_memif") == 0);

  const Calibration loopback =
      fit(cells, cells.plan_of({"b.csv",
                                "transport,payload_bytes,gbps,versions\ndpdk,8000,60,net_"
                                "memif\ntcp,1MiB,20,Boost.Asio 1.74 on lo\n"}));
  CHECK_HOLDS(format_report(loopback), "passed no NIC");
  adopt(cells, loopback);
  const std::string roce = "transport=roce payload_bytes=1MiB link_gbps=100";
  CHECK(cells.gbps(roce + " platform=fitted") == within(0.1, cells.gbps(roce)));
}

TEST_CASE("latencies give back the NIC's and PCIe's") {
  Cells cells;
  Plan measured = exact_cells(cells,
                              "software=perftest hosts=2 direction=ping-pong roce_op=write,read "
                              "payload_bytes=2,64,512,2048",
                              " nic.latency=1500 pcie.read_latency=1000");
  for (Row& row : measured.rows) {
    row.outcome = {.latency_p50_us = row.outcome.latency_p50_us};
  }
  const Calibration calibration = fit(cells, measured);
  CAPTURE(format_report(calibration));
  CHECK(value_of(calibration, "nic.latency") == within(10, 1500));
  CHECK(value_of(calibration, "pcie.read_latency") == within(10, 1000));
  CHECK(std::ranges::max(calibration.errors_after) < 3);
}

TEST_CASE("the file keeps the overrides that the fit rests on") {
  Cells cells;
  const std::string tcp = "transport=tcp payload_bytes=1MiB ";
  const Plan measured = cells.plan_of({"a.csv", "gbps\n9\n"},
                                      tcp + "cpu.fast_speed=0.5 tcp.read_copy=30 pcie.lanes=16");
  const Calibration calibration = fit(cells, measured);
  adopt(cells, calibration);
  CHECK(100 * std::abs(cells.gbps(tcp + "platform=fitted") / 9 - 1) ==
        within(1, calibration.errors_after.at(0)));
  CHECK(cells.setup(tcp + "platform=fitted").cell.pcie_lanes == 16);
  CHECK(cells.setup(tcp + "platform=fitted").software.tcp.read_copy == Rate::gbps(30));
}

TEST_CASE("two cells of an IGX, from the Spark" * doctest::skip(is_quick_run())) {
  Cells cells;
  const std::string igx = "software=daqiri transport=dpdk link_gbps=100 batch=10240 ";
  const Plan measured = cells.plan_of({"igx.csv", "payload_bytes,gbps\n8000,96.4\n64,14.5\n"}, igx);
  const Calibration calibration = fit(cells, measured, true);
  CAPTURE(format_report(calibration));
  CHECK(calibration.fitted.size() <= 2);
  CHECK_FALSE(calibration.next_cells.empty());
  adopt(cells, calibration);
  CHECK(std::abs(cells.gbps(igx + "platform=fitted payload_bytes=64") / 14.5 - 1) < 0.03);
  CHECK(std::abs(cells.gbps(igx + "platform=fitted payload_bytes=8000") / 96.4 - 1) < 0.03);

  const Setup setup = cells.setup(igx + "platform=fitted");
  const Setup prior = cells.setup(igx);
  CHECK(setup.platform.nic.latency == prior.platform.nic.latency);
  CHECK(setup.described("cpu.copy_contention")->origin == Origin::estimated);
}

TEST_CASE("a stage with headroom in the prior is found to be the limit" *
          doctest::skip(is_quick_run())) {
  Cells cells;
  const Plan measured =
      cells.plan_of({"a.csv", "payload_bytes,rx_queues,gbps\n64,1,14.5\n64,2,14.6\n"},
                    "software=daqiri link_gbps=100");
  const Calibration calibration = fit(cells, measured, true);
  CAPTURE(format_report(calibration));
  CHECK(std::ranges::max(calibration.errors_after) < 3);
}

TEST_CASE("a link that runs a percent short is blamed on no stage") {
  Cells cells;
  const Plan measured = cells.plan_of({"a.csv", "payload_bytes,gbps\n4096,98.3\n8000,98.5\n"},
                                      "software=daqiri link_gbps=100");
  CHECK(fit(cells, measured).fitted.empty());
}

TEST_CASE("failed, stale and impossible rows are left out") {
  Cells cells;
  const std::string useless =
      "payload_bytes,gbps,status\n64,5,failed\n128,5,carried-forward\n256,5,pending\n"
      "512,150,measured\n1024,,deferred\n";
  const auto fit_rows = [&](const std::string& rows) {
    return fit(cells, cells.plan_of({"a.csv", rows}, "software=daqiri link_gbps=100"));
  };
  CHECK_THROWS_WITH_AS(fit_rows(useless), doctest::Contains("no usable cell"), InputError);

  const Calibration calibration = fit_rows(useless + "64,15,measured\n");
  CHECK(calibration.errors_after.size() == 1);
  const std::string report = format_report(calibration);
  for (const char* const reason : {"1 failed", "2 stale", "1 impossible", "1 without a rate"}) {
    CHECK(report.find(reason) != std::string::npos);
  }
}

TEST_CASE("rows of two machines are refused") {
  Cells cells;
  const Plan measured = cells.plan_of({"a.csv", "platform,gbps\ndgx-spark,5\nigx-orin,5\n"});
  CHECK_THROWS_WITH_AS(fit(cells, measured), doctest::Contains("several platforms"), InputError);
}

TEST_CASE("intervals are narrow on the wire, wide for sockets, and wider far from fitted cells") {
  Cells cells;
  const auto width = [&](const std::string& settings) {
    const Outcome outcome = cells.predict("software=daqiri link_gbps=100 " + settings);
    CHECK(outcome.gbps_low < outcome.gbps);
    CHECK(outcome.gbps <= outcome.gbps_high);
    return (known(outcome.gbps_high) - known(outcome.gbps_low)) / known(outcome.gbps);
  };
  const std::string tcp = "transport=tcp payload_bytes=1000 ";
  CHECK(width("payload_bytes=4096 link_gbps=50") < 0.06);
  CHECK(width("payload_bytes=8000") < 0.03);  // PCIe has little headroom, but was seen to carry it.
  CHECK(width("payload_bytes=8000 link_gbps=200") > 0.1);
  CHECK(width(tcp) > 0.2);
  CHECK(width(tcp + "placement=cross-cluster mtu=1500") > 1.3 * width(tcp));
  CHECK(width(tcp + "platform=generic") > 1.3 * width(tcp));
}

TEST_CASE("a collective's costs come back from its times") {
  Cells cells;
  const std::string settings =
      "software=nccl collective=all_reduce ranks=2,3,5 payload_bytes=64,4KiB";
  Plan measured = cells.plan(settings);
  const std::vector<Row> truth =
      run_plan(cells.plan(settings + " collective.proxy_latency=20"), sim::Simulator(), {});
  for (std::size_t i = 0; i < truth.size(); ++i) {
    measured.rows[i].outcome = {.status = Status::measured, .time_us = truth[i].outcome.time_us};
  }
  const Calibration calibration = fit(cells, measured);
  CHECK(value_of(calibration, "collective.proxy_latency") == within(10, 20));
  CHECK(std::ranges::max(calibration.errors_after) < 3);
}

}  // namespace
}  // namespace wiretwin
