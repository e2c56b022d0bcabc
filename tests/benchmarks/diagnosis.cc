// How often `diagnose` is right on seeded cells, and its cost beside a prediction's. Exits 1 if a
// target is missed.
//
//   ./bazelw run //tests/benchmarks:diagnosis [-- SEED]
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <functional>

#include "analysis/statistics.h"
#include "sim/simulator.h"
#include "tests/analysis/diagnose/seeded_cells.h"

namespace wiretwin::benchmark {
namespace {

using testing::Score;
using testing::SeededCell;

constexpr int kCells = 200;

double cpu_seconds(const std::function<void()>& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

double percent(int count) { return 100.0 * count / kCells; }

bool report(std::string_view what, double figure, std::string_view target = "",
            bool is_met = true) {
  const std::string_view outcome = is_met ? "met" : "MISSED";
  fmt::print("{:<52} {:>6.1f}  {:<14} {}\n", what, figure, target, target.empty() ? "" : outcome);
  return is_met;
}

bool run(std::uint32_t seed) {
  const sim::Simulator simulator;
  const auto diagnosed = [&](const SeededCell& cell) {
    return diagnose(cell.measured, simulator, std::nullopt, {});
  };
  testing::SeededCells cells(seed);
  Score faulty;
  Score rate_only;
  Score healthy;
  std::vector<double> costs;
  for (int i = 0; i < kCells; ++i) {
    SeededCell cell = cells.faulty();
    Diagnoses diagnoses;
    const double predicting = cpu_seconds([&] { run_plan(cell.measured, simulator, {}); });
    costs.push_back(cpu_seconds([&] { diagnoses = diagnosed(cell); }) / predicting);
    const int first_before = faulty.first;
    faulty.add(cell, diagnoses);
    if (faulty.first == first_before || costs.back() > 100) {
      fmt::print(stderr, "{} with {}: {}{}; {:.0f} x {:.2f} ms\n", cell.settings, cell.changes,
                 has_cause(diagnoses.rows.front()) ? "" : "no cause, ",
                 fmt::join(diagnoses.suspects.front(), " "), costs.back(), predicting * 1e3);
    }
    Outcome& outcome = cell.measured.rows.front().outcome;
    outcome = {.status = outcome.status, .gbps = outcome.gbps};
    rate_only.add(cell, diagnosed(cell));

    const SeededCell sound = cells.healthy();
    healthy.add(sound, diagnosed(sound));
  }
  const double worst = std::ranges::max(costs);
  const std::vector<bool> met{
      report("True cause first, %", percent(faulty.first), "80", percent(faulty.first) >= 80),
      report("Among the first three, %", percent(faulty.named), "95", percent(faulty.named) >= 95),
      report("Healthy cells with a cause, %", percent(healthy.with_cause), "under 5",
             percent(healthy.with_cause) < 5),
      report("From gbps alone: first, %", percent(rate_only.first)),
      report("From gbps alone: among the first three, %", percent(rate_only.named)),
      report("CPU time over the prediction's, median", median(costs)),
      report("CPU time over the prediction's, worst", worst, "at most 100", worst <= 100)};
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
