#include "analysis/compare.h"

#include "analysis/error_summary.h"
#include "sim/simulator.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

/// Judges rows of `gbps,gbps_std,status,duration_s` against a prediction of 50.
std::vector<Row> judged(const std::string& rows, double tolerance_pct = kDefaultTolerancePct) {
  Cells cells;
  const Plan measured =
      cells.plan_of({"m.csv", "gbps,gbps_std,status,duration_s\n" + rows + "\n"}, "link_gbps=100");
  return compare(measured, cells.plan_of({"p.csv", "link_gbps,gbps\n100,50\n"}).rows,
                 tolerance_pct);
}

Verdict verdict_on(const std::string& row, double tolerance_pct = kDefaultTolerancePct) {
  const auto verdict = judged(row, tolerance_pct).front().judgement.verdict;
  REQUIRE(verdict.has_value());
  return verdict.value_or(Verdict::unchecked);
}

TEST_CASE("the error is relative to the measurement") {
  const Judgement judgement = judged("40").front().judgement;
  CHECK(judgement.predicted_gbps == 50);
  CHECK(judgement.error_pct == 25);
  CHECK(judgement.verdict == Verdict::slow);
}

TEST_CASE("a row with a latency and no rate is judged by the latency") {
  Cells cells;
  const auto judge = [&](const std::string& csv) {
    const Plan measured = cells.plan_of({"m.csv", csv}, "software=perftest hosts=2 roce_op=write");
    return compare(measured, predict_measured(measured, sim::Simulator(), {}), std::nullopt);
  };
  const std::vector<Row> rows = judge(
      "direction,payload_bytes,latency_p50_us,gbps,source\nping-pong,2,1.5,,\nping-pong,4,15.5,,\n"
      "ping-pong,8,0.7,,\nping-pong,1MiB,20,,\nping-pong,1MiB,9,55,\none-way,2,1.5,,perftest\n");
  std::vector<std::optional<Verdict>> verdicts(rows.size());
  std::ranges::transform(rows, verdicts.begin(),
                         [](const Row& row) { return row.judgement.verdict; });
  CHECK(verdicts == std::vector<std::optional<Verdict>>{Verdict::ok, Verdict::slow, Verdict::fast,
                                                        Verdict::impossible, Verdict::ok,
                                                        Verdict::unchecked});
  const Judgement& slow = rows[1].judgement;
  CHECK(known(slow.error_pct) ==
        within(0.1, 100 * (known(slow.predicted_latency_p50_us) / 15.5 - 1)));
  CHECK(slow.predicted_latency_p50_us_high < 2);
  CHECK_FALSE(slow.predicted_gbps.has_value());
  CHECK(rows[4].judgement.predicted_latency_p50_us > 70);
  CHECK_HOLDS(rows[5].judgement.reason, "direction=ping-pong");
  CHECK_HOLDS(error_summary(rows), "latency        4");
}

TEST_CASE("the tolerance or the cell's spread, whichever is wider") {
  CHECK(verdict_on("47.7") == Verdict::ok);
  CHECK(verdict_on("47.6") == Verdict::slow);
  CHECK(verdict_on("52.6") == Verdict::ok);
  CHECK(verdict_on("52.7") == Verdict::fast);
  CHECK(verdict_on("40", 25) == Verdict::ok);
  CHECK(verdict_on("40,10") == Verdict::ok);
  CHECK(verdict_on("40,9") == Verdict::slow);
  CHECK(verdict_on("44\n56\n50") == Verdict::ok);
  CHECK(verdict_on("44\n44\n45") == Verdict::slow);
  CHECK(verdict_on("10\n50\n50") == Verdict::slow);
  CHECK(verdict_on("40\n40\n5") == Verdict::slow);
  CHECK(verdict_on("1\n50\n5000") == Verdict::slow);
  CHECK(verdict_on("30\n50\n50\n0") == Verdict::slow);
}

/// Of `cells` rows with a prediction of 50 and that interval, the first `odd` measured `gbps`.
Judgement among(int cells, int odd, double gbps, const std::string& interval) {
  std::string measured = "batch,gbps\n";
  std::string predicted = "batch,gbps,gbps_low,gbps_high\n";
  for (int cell = 1; cell <= cells; ++cell) {
    measured += std::to_string(cell) + "," + to_text(cell <= odd ? gbps : 50) + "\n";
    predicted += std::to_string(cell) + ",50," + interval + "\n";
  }
  Cells all;
  return compare(all.plan_of({"m.csv", measured}), all.plan_of({"p.csv", predicted}).rows,
                 std::nullopt)
      .front()
      .judgement;
}

TEST_CASE("a gap is a finding only if it is both unlikely and large enough to matter") {
  CHECK(among(1, 1, 47, "49.9,50.1").verdict == Verdict::ok);
  CHECK_HOLDS(among(1, 1, 47, "49.9,50.1").reason, "too little to matter");
  CHECK(among(1, 1, 44, "49.9,50.1").verdict == Verdict::slow);
  CHECK(among(1, 1, 57, "49.9,50.1").verdict == Verdict::fast);
  CHECK(among(1, 1, 39, "40,60").verdict == Verdict::ok);
}

TEST_CASE("one cell among many must be further out, but many together need not") {
  CHECK(among(1, 1, 40, "45,55").verdict == Verdict::slow);
  CHECK(among(40, 1, 40, "45,55").verdict == Verdict::ok);
  CHECK(among(40, 20, 40, "45,55").verdict == Verdict::slow);
  CHECK(among(40, 1, 25, "35,70").verdict == Verdict::slow);
}

TEST_CASE("an interval that would pass half the rate gives no ok") {
  CHECK(among(1, 1, 50, "20,90").verdict == Verdict::unchecked);
  CHECK_HOLDS(among(1, 1, 50, "20,90").reason, "too unsure");
  CHECK(among(1, 1, 10, "20,90").verdict == Verdict::slow);
}

TEST_CASE("a slow cable between a file's switches is a ceiling for the flows that cross it") {
  const std::string path = scratch_file("two.yaml", R"(
hosts: [a, b, c, d]
switches: [s, t]
cables: [[a, s], [b, s], [c, t], [d, t], {from: s, to: t, gbps: 10}]
)");
  const auto is_impossible = [&](const std::string& pattern, const std::string& gbps) {
    Cells cells;
    const Plan measured = cells.plan_of({"m.csv", "gbps\n" + gbps + "\n"},
                                        "transport=tcp topology=" + path + pattern);
    return compare(measured, {}, std::nullopt)[0].judgement.verdict == Verdict::impossible;
  };
  CHECK(is_impossible("", "11"));
  CHECK_FALSE(is_impossible("", "9.8"));
  CHECK_FALSE(is_impossible(" pattern=incast", "90"));
}

TEST_CASE("impossible is more than 0.5% past a ceiling, whatever the tolerance") {
  // The wire carries 97.84 Gb/s of 1024 B packets.
  CHECK(verdict_on("98.3", 1000) == Verdict::ok);
  CHECK(verdict_on("98.4,50", 1000) == Verdict::impossible);
  Cells cells;
  const auto rows = compare(cells.plan_of({"m.csv", "workload,gbps\nfft,130\n"}), {}, 5);
  CHECK(rows[0].judgement.verdict == Verdict::impossible);
  CHECK_HOLDS(rows[0].judgement.reason, "PCIe carries at most");
}

TEST_CASE("every figure is judged, whatever its status, and a failure is a finding") {
  CHECK(verdict_on("1,,pending") == Verdict::slow);
  CHECK(verdict_on("0") == Verdict::slow);
  CHECK_FALSE(judged("0").front().judgement.error_pct.has_value());
  const auto rows = judged(",,deferred\n,,failed\n50,,,2");
  CHECK(rows[0].judgement.verdict == Verdict::unchecked);
  CHECK_FALSE(is_finding(rows[0]));
  CHECK(is_finding(rows[1]));
  CHECK(rows[2].judgement.verdict == Verdict::ok);
}

TEST_CASE("a cell without a prediction is unchecked, with the reason") {
  Cells cells;
  const Plan measured = cells.plan_of({"m.csv", "collective,ranks,time_us\nbroadcast,5000,90\n"});
  const auto rows = compare(measured, predict_measured(measured, sim::Simulator(), {}), 5);
  CHECK(rows[0].judgement.verdict == Verdict::unchecked);
  CHECK_HOLDS(rows[0].judgement.reason, "at most 4096 ranks");
  CHECK_HOLDS(compare(measured, {}, 5)[0].judgement.reason, "no prediction has these settings");
}

TEST_CASE("the summary gives the median, mean and worst error") {
  const std::string summary = error_summary(judged("50,0\n40,0\n25,0\n,,timeout"));
  CHECK_HOLDS(summary, "Verdicts: 1 ok, 2 slow, 1 unchecked; 1 failed to run");
  CHECK_HOLDS(summary, "dpdk           3    25.0%    41.7%   100.0%");
}

TEST_CASE("a collective that takes longer is slow, and its error is in time") {
  Cells cells;
  const std::string settings =
      "software=nccl collective=all_gather payload_bytes=250MB link_gbps=10";
  const double time_us = known(cells.predict(settings).time_us);
  const Plan measured = cells.plan_of({"m.csv", "time_us,busbw_gbps\n" + to_text(2 * time_us) +
                                                    ",\n" + to_text(time_us) + ",\n90000,\n,2.5\n"},
                                      settings);
  const auto rows =
      compare(measured, predict_measured(measured, sim::Simulator(), {}), std::nullopt);
  CHECK(known(rows[0].judgement.error_pct) == within(0.1, -50));
  CHECK(known(rows[0].judgement.predicted_time_us) == within(0.1, time_us));
  CHECK(!rows[0].judgement.predicted_gbps);
  CHECK(rows[1].judgement.verdict == Verdict::ok);
  CHECK(rows[2].judgement.verdict == Verdict::impossible);
  CHECK(rows[3].judgement.verdict == Verdict::slow);
}

}  // namespace
}  // namespace wiretwin
