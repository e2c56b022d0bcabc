#include <fmt/format.h>

#include <random>

#include "analysis/campaign/merge.h"
#include "analysis/campaign/regressions.h"
#include "analysis/outliers.h"
#include "model/rows/row_writer.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

class Files {
 public:
  Plan plan(const std::string& csv) { return cells_.plan_of({"rows.csv", csv}); }

  std::vector<Row> merged(const std::string& older, const std::string& newer,
                          const MergeOptions& options = {}) {
    return merge(plan(older), plan(newer), options).rows;
  }

  Regressions compared(const std::string& measured, const std::string& baseline,
                       std::optional<double> tolerance = {}) {
    return find_regressions(plan(measured), plan(baseline), tolerance);
  }

 private:
  Cells cells_;
};

/// Each row's status and figure.
std::string listed(const std::vector<Row>& rows) {
  std::string text;
  for (const Row& row : rows) {
    for (const char* name : {"status", "gbps"}) {
      const std::string word = to_text(find_named(outcome_columns(), name)->get(row.outcome));
      text += text.empty() || word.empty() ? word : " " + word;
    }
  }
  return text;
}

std::string verdicts(const Regressions& result) {
  std::string text;
  for (const Row& row : result.rows) {
    text += (text.empty() ? "" : " ") +
            to_text(find_named(judgement_columns(), "verdict")->get(row.judgement));
  }
  return text;
}

std::string repeats(const std::vector<double>& figures) {
  std::string csv = "gbps,status\n";
  for (const double figure : figures) {
    csv += fmt::format("{},measured\n", figure);
  }
  return csv;
}

TEST_CASE_FIXTURE(Files, "new figures win, the rest are carried forward, and deferred cells stay") {
  const std::string older =
      "payload_bytes,gbps,status,date,rack\n64,9,measured,2026-06-03,a\n64,8,measured,2026-06-03,"
      "a\n"
      "256,21,measured,2026-06-02,b\n512,,deferred,,\n1024,,deferred,,\n";
  const std::string newer =
      "payload_bytes,batch,duration_s,gbps,status\n4096,64,5,98,measured\n1024,64,5,90,measured\n"
      "64,64,5,20,measured\n";
  const std::vector<Row> rows = merged(older, newer);
  CHECK(listed(rows) == "measured 20 carried-forward 21 deferred measured 90 measured 98");
  CHECK(rows[1].outcome.date == "2026-06-02");
  CHECK(rows[1].extras.at(0).text == "b");
  CHECK_FALSE(is_known(setting_named("link_gbps").read(rows[1].cell)));

  const std::string once = format_rows(rows, Format::csv);
  CHECK(format_rows(merged(once, newer), Format::csv) == once);
}

TEST_CASE_FIXTURE(Files, "a changed set-up makes figures pending, until they are run again") {
  const std::string head = "transport,payload_bytes,link_gbps,gbps,status\n";
  const std::vector<Row> rows =
      merged(head + "dpdk,64,200,9,measured\ndpdk,256,200,21,measured\ntcp,64,200,1,measured\n",
             head + "dpdk,64,100,20,measured\n");
  CHECK(listed(rows) == "measured 20 pending 21 pending 1");
  CHECK(rows[1].outcome.note == "stale: link_gbps was 200, now 100");

  const std::string campaign = format_rows(rows, Format::csv);
  CHECK(listed(waiting_rows(plan(campaign)).rows) == "pending 21 pending 1");
  CHECK(listed(merged(campaign, head + "dpdk,256,100,50,measured\n")) ==
        "carried-forward 20 measured 50 pending 1");
}

TEST_CASE_FIXTURE(Files, "a sweep of the set-up, or another transport on loopback, is no change") {
  const std::string head = "source,transport,link_gbps,mtu,gbps,status\n";
  const std::string fast = "hw,dpdk,200,9000,99,measured\n";
  const std::string slow = "hw,dpdk,10,9000,9,measured\n";
  CHECK(listed(merged(head + fast + slow, head + slow)) == "carried-forward 99 measured 9");
  CHECK(listed(merged(head + fast, head + "hw,tcp,,65536,30,measured\n")) ==
        "carried-forward 99 measured 30");
  CHECK(listed(merged(head + fast, head + slow)) == "measured 9");
  CHECK(listed(merged(head + fast, head + slow, {.same_set_up = true})) ==
        "carried-forward 99 measured 9");
}

TEST_CASE_FIXTURE(Files, "a new library makes its own transport pending, and a new kernel all") {
  const std::string head = "transport,payload_bytes,gbps,versions\n";
  const std::string older =
      head + "dpdk,64,9,Linux 6.8; DPDK 22.11\ntcp,64,1,Linux 6.8; Asio 1.18\n";
  CHECK(listed(merged(older, head + "dpdk,256,20,Linux 6.8; DPDK 23.11\n")) ==
        "pending 9 carried-forward 1 20");
  const std::vector<Row> rows = merged(older, head + "dpdk,256,20,Linux 6.11; DPDK 22.11\n");
  CHECK(listed(rows) == "pending 9 pending 1 20");
  CHECK_HOLDS(rows[1].outcome.note, "Linux was 6.8, now 6.11");
}

TEST_CASE_FIXTURE(Files, "a failed run replaces no figure, and a later figure replaces both") {
  const std::string head = "link_gbps,gbps,status\n";
  const std::vector<Row> rows = merged(head + "100,90,measured\n", head + ",,failed\n");
  CHECK(listed(rows) == "carried-forward 90 failed");
  const std::string campaign = format_rows(rows, Format::csv);
  CHECK(listed(merged(campaign, head + ",,failed\n")) == "carried-forward 90 failed");
  CHECK(listed(merged(campaign, head + "100,91,measured\n")) == "measured 91");
}

TEST_CASE_FIXTURE(Files, "one machine's run leaves another's rows of a fleet alone") {
  CHECK(listed(merged("host,gbps\na,90\nb,91\n", "host,gbps\na,92\n")) == "92 carried-forward 91");
}

TEST_CASE_FIXTURE(Files,
                  "merge takes the user's word for changes and dates, and refuses nonsense") {
  const std::string older = "transport,gbps\nroce,80\nudp,5\n";
  const std::string newer = "transport,gbps,date\ntcp,30,2026-07-01T10:00:00Z\n";
  CHECK(listed(merged(older, newer, {.changed = "transport=roce,dpdk"})) ==
        "pending 80 carried-forward 5 30");
  CHECK(listed(merged(older, newer, {.changed = "all"})) == "pending 80 pending 5 30");
  CHECK(merged(older, newer, {.date = "2026-05-01"})[0].outcome.date == "2026-05-01");
  CHECK(merged(older, newer)[0].outcome.date.empty());
  CHECK_HOLDS(refusal([&] { merged(older, newer, {.date = "2026-02-30"}); }), "not a date");
  CHECK_HOLDS(refusal([&] { merged(older, newer, {.changed = "transport=ib"}); }), "--changed");
  CHECK_HOLDS(refusal([&] { merged(older, "gbps,status\n1,predicted\n"); }), "predictions");
  CHECK_HOLDS(refusal([&] { merged(newer, "transport,gbps,date\ntcp,9,2026-06-30\n"); }),
              "name the older file first");
  CHECK(listed(merged(newer, "transport,gbps,date\ntcp,9,2026-07-01\n")) == "9");
}

TEST_CASE_FIXTURE(Files, "the published June campaign takes a partial run") {
  const std::string name = "scenarios/measured/spark-2026-06-03.csv";
  const std::string june = read_text_file(name, kResultsSizeLimit).text;
  CHECK(waiting_rows(plan(june)).rows.size() == 10);
  const std::vector<Row> rows = merged(
      june,
      "software,transport,payload_bytes,batch,tx_depth,rx_depth,direction,link_gbps,gbps,status\n"
      "daqiri,roce,8192,1,20,20,both,200,40,measured\ndaqiri,tcp,1024,1,,,both,200,3,measured\n",
      {.older_name = name});
  REQUIRE(rows.size() == 80);
  CHECK(listed({rows.begin() + 67, rows.end()}) ==
        "carried-forward 10.3 carried-forward 83.4 carried-forward 82.7 pending 0.134 measured 40 "
        "pending 0.001 deferred deferred deferred deferred deferred deferred measured 3");
  CHECK(rows[67].outcome.date == "2026-06-03");
  CHECK(rows[68].outcome.date.empty());
}

TEST_CASE_FIXTURE(Files, "a deferred cell is known again after other software measured it") {
  CHECK(listed(merged(
            "software,transport,payload_bytes,link_gbps,status\ndaqiri,udp,64,200,deferred\n",
            "platform,software,transport,payload_bytes,batch,mtu,placement,"
            "socket_buffer_bytes,gbps,status\n"
            "generic,wiretwin,udp,64,64,65536,unpinned,425984,2,measured\n")) == "measured 2");
}

TEST_CASE_FIXTURE(Files, "an outlier lies far from at least two repeats") {
  const auto outliers = [&](const std::vector<double>& figures) {
    return find_outliers(plan(repeats(figures)).rows);
  };
  CHECK(outliers({10, 5, 10.1}) == std::vector{false, true, false});
  CHECK(outliers({98.8, 98.8, 98.7, 92}) == std::vector{false, false, false, true});
  CHECK(outliers({98.8, 98.8, 97}) == std::vector(3, false));
  CHECK(outliers({20, 30, 25, 34}) == std::vector(4, false));
  CHECK(outliers({10, 5}) == std::vector(2, false));
  CHECK(find_outliers(
            plan("batch,gbps,status\n1,10,\n1,10,\n1,1,pending\n1,0,failed\n2,5,\n").rows) ==
        std::vector(5, false));
}

TEST_CASE_FIXTURE(Files,
                  "a rate gives way to neither a zero, a latency nor another transport's tool") {
  const std::string older = "software,transport,gbps\nperftest,roce,40\n";
  CHECK(listed(merged(older, "software,gbps\nperftest,0\n")) == "carried-forward 40 0");
  CHECK(listed(merged(older, "software,latency_p50_us\nperftest,5\n")) == "carried-forward 40");
  CHECK(listed(merged(older, "software,transport,gbps\niperf3,tcp,9\n")) == "carried-forward 40 9");
}

TEST_CASE_FIXTURE(Files, "files in the wrong order are known by their names") {
  const MergeOptions swapped{.older_name = "a-2026-07-01.csv", .newer_name = "a-2026-06-01.csv"};
  CHECK_HOLDS(refusal([&] { merged("gbps\n45\n", "gbps\n20\n", swapped); }), "older file first");
}

TEST_CASE_FIXTURE(Files,
                  "dates are read as spreadsheets write them, and refused if they could be two") {
  const std::string june = "gbps,date\n50,2026-06-01\n";
  for (const std::string july : {"7/15/2026", "15.07.2026", "2026/7/15", "15-Jul-26",
                                 "\"Jul 5, 2026\"", "7/15/26 14:00", "7/7/2026"}) {
    CAPTURE(july);
    CHECK_HOLDS(refusal([&] { merged("gbps,date\n97," + july + "\n", june); }), "older file first");
    CHECK(listed(merged(june, "gbps,date\n97," + july + "\n")) == "97");
  }
  for (const std::string date : {"7/3/2026", "last week"}) {
    CHECK_HOLDS(refusal([&] { merged("gbps,date\n97," + date + "\n", june); }), "could be two");
  }
  const std::string day_first = "batch,gbps,date\n64,97,7/3/2026\n1,9,25/3/2026\n";
  CHECK(merged(day_first, june)[1].outcome.date == "25/3/2026");
  CHECK(merged(june, "gbps\n9\n", {.newer_name = "b-2026-08-01.csv"})[0].outcome.date ==
        "2026-08-01");
}

TEST_CASE_FIXTURE(Files, "new loss, a worse latency and a missing cell are regressions") {
  const auto verdict = [&](const std::string& columns, const std::string& now,
                           const std::string& before) {
    return verdicts(compared(columns + "\n" + now + "\n", columns + "\n" + before + "\n"));
  };
  CHECK(verdict("gbps,loss_pct", "98,0.1", "98,0") == "slow");
  CHECK(verdict("gbps,loss_pct", "50,51", "50,50") == "ok");
  CHECK(verdict("gbps,loss_pct", "98,0", "98,1") == "ok");
  CHECK(verdict("gbps,latency_p99_us", "98,40", "98,20") == "slow");
  CHECK(verdict("gbps,latency_p99_us", "98,25", "98,20") == "ok");
  CHECK(verdict("direction,latency_p50_us", "ping-pong,1.7", "ping-pong,1.5") == "slow");
  CHECK(verdict("direction,latency_p50_us", "ping-pong,1.52", "ping-pong,1.5") == "ok");
  CHECK(verdict("gbps,latency_p50_us", "98,10\n98,16\n98,22", "98,7\n98,12\n98,17") == "ok ok ok");
  const Regressions part = compared("batch,gbps\n1,50\n", "batch,gbps\n1,50\n2,50\n");
  CHECK(part.found);
  CHECK_HOLDS(part.summary, "(its row 2)");
}

TEST_CASE_FIXTURE(Files, "a pending figure is used on neither side") {
  const std::string head = "batch,gbps,status\n1,50,measured\n";
  const Regressions stale =
      compared(head + "2,10,measured\n", head + "2,90,pending\n3,90,pending\n");
  CHECK(verdicts(stale) == "ok unchecked");
  CHECK_FALSE(stale.found);
  CHECK(verdicts(compared(head + "2,10,pending\n", head + "2,90,measured\n")) == "ok unchecked");
}

TEST_CASE_FIXTURE(Files, "a regression is a change beyond the tolerance and the noise") {
  const Regressions slow = compared(repeats({80, 81}), repeats({99, 101}));
  CHECK(verdicts(slow) == "slow slow");
  CHECK(slow.found);
  CHECK(slow.rows[0].judgement.baseline_gbps == 100);
  CHECK(slow.rows[0].judgement.change_pct == -20);
  CHECK_FALSE(slow.rows[0].judgement.predicted_gbps);

  CHECK(verdicts(compared(repeats({20, 30, 25}), repeats({24, 36, 30}))) == "ok ok ok");
  CHECK(verdicts(compared("gbps,gbps_std\n25,5\n", "gbps,gbps_std\n30,5\n")) == "ok");
  CHECK(verdicts(compared("gbps,gbps_std\n25,0.5\n", "gbps,gbps_std\n30,0.5\n")) == "slow");
  CHECK(verdicts(compared(repeats({60, 20}), repeats({97, 97.1, 96.9}))) == "slow slow");
  CHECK(verdicts(compared(repeats({96}), repeats({100}))) == "ok");
  CHECK(verdicts(compared(repeats({96}), repeats({100}), 2)) == "slow");
  CHECK(verdicts(compared(repeats({0}), repeats({100}))) == "slow");
  CHECK(verdicts(compared(repeats({150}), repeats({100}))) == "impossible");

  const Regressions fast = compared(repeats({100}), repeats({80}));
  CHECK(verdicts(fast) == "fast");
  CHECK_FALSE(fast.found);
}

TEST_CASE_FIXTURE(Files, "an outlier neither hides a regression nor makes one for its cell") {
  const Regressions hidden = compared(repeats({80, 81, 80}), repeats({100, 101, 30}));
  CHECK(verdicts(hidden) == "slow slow slow");
  CHECK_HOLDS(hidden.rows[0].judgement.reason, "1 in the baseline");
  const Regressions alone = compared(repeats({100, 30, 101}), repeats({100, 101}));
  CHECK(verdicts(alone) == "ok slow ok");
  CHECK(alone.rows[0].judgement.outlier == false);
  CHECK(alone.rows[1].judgement.outlier == true);
  CHECK_HOLDS(outlier_summary(alone.rows), "1 (row 2)");
}

TEST_CASE_FIXTURE(Files, "files named in the order of their dates draw a warning") {
  const std::string june = "gbps,date\n90,2026-06-03\n";
  const std::string july = "gbps,date\n50,2026-07-01T10:00:00Z\n";
  CHECK_HOLDS(compared(june, july).summary, "Name the newer file first");
  CHECK(compared(july, june).summary.find("newer") == std::string::npos);
}

TEST_CASE_FIXTURE(Files, "a baseline on another set-up is compared, and the change is named") {
  const Regressions result = compared("batch,pcie_lanes,gbps\n1,2,50\n2,2,50\n",
                                      "batch,pcie_lanes,gbps\n1,4,99\n3,4,99\n");
  CHECK(verdicts(result) == "slow unchecked");
  CHECK_HOLDS(result.rows[0].judgement.reason, "pcie_lanes was 4, now 2");
  CHECK_HOLDS(result.summary, "only the baseline has: 1");
  CHECK(compared("batch,gbps\n1,50\n", "batch,gbps\n2,50\n").found);
}

TEST_CASE_FIXTURE(Files, "only a measured second file is a baseline") {
  const std::string predicted = "gbps,status\n1,predicted\n";
  CHECK(is_baseline(plan(repeats({1})), plan(repeats({1}))));
  CHECK_FALSE(is_baseline(plan(predicted), plan(repeats({1}))));
  CHECK_HOLDS(refusal([&] { is_baseline(plan(repeats({1})), plan(predicted)); }), "first");
  CHECK_HOLDS(refusal([&] { is_baseline(plan(predicted + "1,measured\n"), plan(repeats({1}))); }),
              "both");
}

TEST_CASE_FIXTURE(Files,
                  "with 8% noise and five repeats, few cells cry wolf and most losses show") {
  std::mt19937 random(1);
  std::normal_distribution noise(1.0, 0.08);
  const auto run = [&](double gbps) {
    std::string csv = "batch,gbps\n";
    for (int row = 0; row < 500; ++row) {
      csv += fmt::format("{},{}\n", 1 + row / 5, gbps * noise(random));
    }
    return csv;
  };
  const auto rows_not_ok = [&](double gbps) {
    return std::ranges::count_if(compared(run(gbps), run(50)).rows, [](const Row& row) {
      return row.judgement.verdict != Verdict::ok;
    });
  };
  CHECK(rows_not_ok(50) <= 25);
  CHECK(rows_not_ok(37.5) >= 450);
}

}  // namespace
}  // namespace wiretwin
