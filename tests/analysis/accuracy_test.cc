// Guards the figures of docs/accuracy.md.
#include <cmath>

#include "analysis/compare.h"
#include "analysis/statistics.h"
#include "model/scenario/settings.h"
#include "sim/simulator.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

std::vector<Row> judged_file(const std::string& file) {
  Cells cells;
  const Plan measured = cells.measured(file);
  return compare(measured, predict_measured(measured, sim::Simulator(), {.threads = 2}),
                 kDefaultTolerancePct);
}

double error_of(const Row& row) { return std::abs(known(row.judgement.error_pct)); }

double report_target(const Cell& cell) {
  if (cell.transport == Transport::roce && cell.workload == Workload::gemm) {
    return 8;  // No known mechanism explains its dip.
  }
  return is_socket(cell.transport) ? 20 : 4;
}

TEST_CASE("the DAQIRI report") {
  std::vector<double> errors;
  for (const Row& row : judged_file("spark-2026-07.csv")) {
    CAPTURE(identity(row.cell));
    errors.push_back(error_of(row));
    CHECK(error_of(row) <= report_target(row.cell));
    if (row.cell.transport == Transport::udp) {
      CHECK(std::abs(known(row.judgement.predicted_loss_pct) - known(row.outcome.loss_pct)) <= 12);
    }
  }
  REQUIRE(errors.size() == 66);
  CHECK(mean(errors) <= 2.5);
}

TEST_CASE("both ends on one core") {
  const auto rows = judged_file("spark-shared-core.csv");
  REQUIRE(rows.size() == 15);
  for (const Row& row : rows) {
    CHECK(error_of(row) <= 20);
  }
}

TEST_CASE("the IGX Orin") {
  const auto rows = judged_file("igx-orin.csv");
  REQUIRE(rows.size() == 10);
  for (const Row& row : rows) {
    CAPTURE(identity(row.cell));
    CHECK(error_of(row) <= (is_socket(row.cell.transport) ? 20 : 4));
  }
}

TEST_CASE("perftest between two Sparks") {
  const auto rows = judged_file("spark-perftest.csv");
  REQUIRE(rows.size() == 2);
  CHECK(error_of(rows[0]) <= 2);
  CHECK(error_of(rows[1]) <= 2);
}

/// The errors of the file's rows that `counts` takes.
std::vector<double> errors_in(const std::string& file, bool (*counts)(const Cell&) = nullptr) {
  std::vector<double> errors;
  for (const Row& row : judged_file(file)) {
    if (counts == nullptr || counts(row.cell)) {
      errors.push_back(error_of(row));
    }
  }
  return errors;
}

TEST_CASE("perftest by size, a later DAQIRI, and other machines" * doctest::skip(is_quick_run())) {
  const auto check = [](const std::vector<double>& errors, double usual, double worst) {
    CHECK(median(errors) <= usual);
    CHECK(std::ranges::max(errors) <= worst);
  };
  check(errors_in("spark-perftest-sizes.csv"), 3, 15);
  check(errors_in("spark-latency.csv"), 4, 15);
  check(errors_in("igx-thor.csv"), 4, 15);
  check(errors_in(
            "spark-daqiri-late-2026.csv",
            [](const Cell& cell) { return cell.transport != Transport::dpdk || cell.hosts == 1; }),
        4, 15);
  check(errors_in("infiniband-perftest.csv"), 6, 30);
  check(errors_in("x86-cx7-perftest.csv",
                  [](const Cell& cell) { return cell.payload <= kibibytes(4); }),
        6, 15);
}

TEST_CASE("DPDK's loss, and the rates sent" * doctest::skip(is_quick_run())) {
  for (const Row& row : judged_file("spark-daqiri-late-2026.csv")) {
    if (row.outcome.loss_pct) {
      CHECK(std::abs(known(row.judgement.predicted_loss_pct) - known(row.outcome.loss_pct)) <= 5);
    }
  }
  Cells cells;
  const Plan x86 = cells.measured("x86-cx7-daqiri.csv");
  int checked = 0;
  for (std::size_t i = 0; i < x86.rows.size(); ++i) {
    if (x86.setups[i].is_stated("rx_queues") && x86.rows[i].cell.payload == Bytes{64}) {
      const Outcome predicted = sim::Simulator().run(x86.setups[i]).outcome;
      CHECK(known(predicted.gbps) == within(10, known(x86.rows[i].outcome.gbps)));
      CHECK(known(predicted.tx_gbps) == within(10, known(x86.rows[i].outcome.tx_gbps)));
      ++checked;
    }
  }
  CHECK(checked == 4);
}

TEST_CASE("receiver-not-ready stalls" * doctest::skip(is_quick_run())) {
  const auto rows = judged_file("spark-rnr.csv");
  REQUIRE(rows.size() == 8);
  for (const Row& row : rows) {
    CAPTURE(identity(row.cell));
    if (row.cell.payload >= mebibytes(1)) {
      CHECK(error_of(row) <= 10);
      continue;
    }
    const double factor = known(row.judgement.predicted_gbps) / known(row.outcome.gbps);
    CHECK(std::max(factor, 1 / factor) <= 3.5);
    CHECK(row.judgement.predicted_bottleneck == "rnr");
  }
}

TEST_CASE("collectives, by their time" * doctest::skip(is_quick_run())) {
  for (const auto& [file, target] : {std::pair{"spark-nccl.csv", 6},
                                     {"ndv4-mscclpp.csv", 5},
                                     {"hgx-nccl.csv", 8},
                                     {"ndv4-nccl-one-thread.csv", 15}}) {
    std::vector<double> errors;
    for (const Row& row : judged_file(file)) {
      errors.push_back(error_of(row));
      CHECK(row.judgement.verdict != Verdict::impossible);
    }
    CHECK(median(errors) <= target);
  }
  CHECK(median(errors_in("hgx-nccl-nodes.csv",
                         [](const Cell& cell) { return cell.platform == "ndv4"; })) <= 12);
}

TEST_CASE("an LLM's step, and what the second rail saves in prefill") {
  std::vector<Row> prefills;
  for (const Row& row : judged_file("spark-llm.csv")) {
    CHECK(error_of(row) <= 12);
    if (row.cell.llm_tokens > 1000 && row.cell.ranks == 4) {
      prefills.push_back(row);
    }
  }
  REQUIRE(prefills.size() == 2);
  CHECK(std::abs(known(prefills[0].judgement.predicted_time_us) -
                 known(prefills[1].judgement.predicted_time_us)) ==
        within(20,
               std::abs(known(prefills[0].outcome.time_us) - known(prefills[1].outcome.time_us))));
}

}  // namespace
}  // namespace wiretwin
