// Diagnoses of whole sets of cells: published ones, and seeded ones.
#include <algorithm>

#include "sim/simulator.h"
#include "tests/analysis/diagnose/seeded_logs.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

Diagnoses diagnosed(const Plan& plan) { return diagnose(plan, sim::Simulator(), std::nullopt, {}); }

std::string cause_of(const Row& row) {
  return row.diagnosis ? row.diagnosis->cause : "undiagnosed";
}

TEST_CASE("the DAQIRI draft's collapse is the RNR timer, and its slow small packets are placement" *
          doctest::skip(is_quick_run())) {
  Cells cells;
  Plan draft = cells.measured("spark-2026-06-03.csv");
  for (std::size_t i = 0; i < draft.rows.size(); ++i) {
    if (draft.rows[i].cell.transport == Transport::roce) {
      // Stalls never settle, so predicting all 30 s of them would take seconds.
      draft.rows[i].cell.duration = draft.setups[i].cell.duration = std::chrono::seconds(2);
    }
  }
  int collapsed = 0;
  int misplaced = 0;
  int deferred = 0;
  for (const Row& row : diagnosed(draft).rows) {
    const Cell& cell = row.cell;
    INFO(identity(cell), cause_of(row));
    if (row.outcome.status == Status::deferred) {
      ++deferred;
      CHECK(row.judgement.verdict == Verdict::unchecked);
      CHECK(cause_of(row) == "");
    } else if (cell.transport == Transport::roce && cell.payload <= kibibytes(64)) {
      ++collapsed;
      CHECK(cause_of(row).starts_with("rnr_timer_ms=655.36: "));
    } else if (cell.payload <= Bytes{256} && (!cell.is_paced() || cell.target >= Rate::gbps(50))) {
      ++misplaced;
      CHECK(cause_of(row).starts_with("placement=unpinned: "));
    } else if (cell.is_paced() && cell.target <= Rate::gbps(10)) {
      CHECK(cause_of(row) == "");
    }
  }
  CHECK(collapsed == 3);
  CHECK(misplaced == 16);
  CHECK(deferred == 7);
}

TEST_CASE("published healthy cells seldom get a cause, even one by one") {
  Cells cells;
  const Plan report = cells.measured("spark-2026-07.csv");
  int blamed = 0;
  for (std::size_t i = 0; i < report.rows.size(); ++i) {
    blamed += has_cause(diagnosed({{report.rows[i]}, {report.setups[i]}}).rows.front()) ? 1 : 0;
  }
  CHECK(blamed * 20 < std::ssize(report.rows));
}

TEST_CASE("seeded faults are found in whole logs, and healthy logs left alone" *
          doctest::skip(is_quick_run())) {
  SeededLogs logs(7);
  Score faulty;
  Score healthy;
  for (int i = 0; i < 10; ++i) {
    const SeededLog log = logs.faulty();
    faulty.add(log, logs.diagnosed(log));
    const SeededLog sound = logs.healthy();
    healthy.add(sound, logs.diagnosed(sound));
  }
  // So few logs need some slack; the benchmark holds the targets.
  CHECK(faulty.with_cause >= 7);
  CHECK(faulty.named >= 6);
  CHECK(healthy.with_cause <= 1);
}

}  // namespace
}  // namespace wiretwin
