// How often `diagnose` is right on seeded logs, and its cost beside a prediction's. Exits 1 if a
// target is missed.
//
//   ./bazelw run //tests/benchmarks:diagnosis [-- SEED]
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <functional>

#include "sim/simulator.h"
#include "tests/analysis/diagnose/seeded_logs.h"

namespace wiretwin::benchmark {
namespace {

using testing::Score;
using testing::SeededLog;

constexpr int kLogs = 200;

double cpu_seconds(const std::function<void()>& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

double percent(int count) { return 100.0 * count / kLogs; }

bool report(std::string_view what, double figure, std::string_view target = "",
            bool is_met = true) {
  const std::string_view outcome = is_met ? "met" : "MISSED";
  fmt::print("{:<52} {:>6.1f}  {:<14} {}\n", what, figure, target, target.empty() ? "" : outcome);
  return is_met;
}

void show_miss(const SeededLog& log, const Diagnoses& diagnoses) {
  const auto last = std::ranges::find_if(diagnoses.rows.rbegin(), diagnoses.rows.rend(), has_cause);
  const Diagnosis said = (last != diagnoses.rows.rend() ? *last : diagnoses.rows.back())
                             .diagnosis.value_or(Diagnosis{});
  fmt::print(stderr, "{}, {} sizes, with {}: {:.50} | {:.130}\n", log.settings,
             diagnoses.rows.size(), log.fault != nullptr ? log.changes : "no fault", said.cause,
             said.evidence);
}

/// Of a healthy log, and of logs with each of a few faults.
double worst_cost(testing::SeededLogs& logs) {
  double worst = 0;
  for (const diagnosing::Changes& changes : std::vector<diagnosing::Changes>{{},
                                                                             {{"transport", "tcp"}},
                                                                             {{"link_gbps", 26.8}},
                                                                             {{"pcie_lanes", 1.0}},
                                                                             {{"channels", 1.0}}}) {
    const SeededLog log = logs.thirty_sizes(changes);
    const double predicting = cpu_seconds([&] { run_plan(logs.read(log), sim::Simulator(), {}); });
    worst = std::max(worst, cpu_seconds([&] { logs.diagnosed(log); }) / predicting);
  }
  return worst;
}

bool run(std::uint32_t seed) {
  testing::SeededLogs logs(seed);
  Score faulty;
  Score healthy;
  for (int i = 0; i < kLogs; ++i) {
    for (const SeededLog& log : {logs.faulty(), logs.healthy()}) {
      Score& score = log.fault != nullptr ? faulty : healthy;
      const Score before = score;
      const Diagnoses diagnoses = logs.diagnosed(log);
      score.add(log, diagnoses);
      if (log.fault != nullptr ? score.first == before.first
                               : score.with_cause > before.with_cause) {
        show_miss(log, diagnoses);
      }
    }
  }
  const double cost = worst_cost(logs);
  const std::vector<bool> met{
      report("True cause first, %", percent(faulty.first), "85", percent(faulty.first) >= 85),
      report("The same, with faults as common as their odds, %",
             100 * faulty.odds_of_first / faulty.odds),
      report("Among the first three, %", percent(faulty.named)),
      report("Faulty logs with any cause, %", percent(faulty.with_cause)),
      report("Healthy logs with a cause, %", percent(healthy.with_cause), "at most 2",
             percent(healthy.with_cause) <= 2),
      report("A 30-size log's CPU time over its prediction's", cost, "at most 50", cost <= 50)};
  return std::ranges::count(met, false) == 0;
}

}  // namespace
}  // namespace wiretwin::benchmark

int main(int argc, char** argv) {
  try {
    const auto seed = static_cast<std::uint32_t>(argc > 1 ? std::stoul(argv[1]) : 1);
    return wiretwin::benchmark::run(seed) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
