// The default mode beside `--exact`, on random cells. Exits 1 if a rate differs by over 1%.
//
//   ./bazelw run //tests/benchmarks:modes [-- SEED]
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "tests/support/cells.h"
#include "tests/support/random_cells.h"

namespace wiretwin::benchmark {
namespace {

constexpr int kCells = 600;
constexpr double kMostRateFactor = 1.01;
constexpr double kCloseLatencyFactor = 1.1;

/// The larger over the smaller. Infinite if only one has a figure.
double factor(const Figure& a, const Figure& b) {
  const double first = a.value_or(0);
  const double second = b.value_or(0);
  return first == second ? 1 : std::max(first, second) / std::min(first, second);
}

bool run(std::uint64_t seed) {
  testing::Cells cells;
  testing::RandomCells random(seed);
  double worst_rate = 1;
  double worst_latency = 1;
  int close_latencies = 0;
  for (int i = 0; i < kCells; ++i) {
    const std::string settings = random.any() + " duration_s=1";
    const Outcome fast = cells.predict(settings);
    const Outcome exact = cells.predict(settings, sim::Fidelity::exact);
    const double rate = factor(fast.gbps, exact.gbps);
    const double latency = factor(fast.latency_p50_us, exact.latency_p50_us);
    if (rate > kMostRateFactor || latency > kCloseLatencyFactor) {
      fmt::print(stderr, "{}: rate {:.3f} x, latency {:.2f} x\n", settings, rate, latency);
    }
    worst_rate = std::max(worst_rate, rate);
    worst_latency = std::max(worst_latency, latency);
    close_latencies += latency <= kCloseLatencyFactor ? 1 : 0;
  }
  const bool is_met = worst_rate <= kMostRateFactor;
  fmt::print("gbps differs by at most {:.2f}%; the target is 1%: {}\n", 100 * (worst_rate - 1),
             is_met ? "met" : "MISSED");
  fmt::print("Median latency is within 10% in {} of {} cells; the worst factor is {:.2f}\n",
             close_latencies, kCells, worst_latency);
  return is_met;
}

}  // namespace
}  // namespace wiretwin::benchmark

int main(int argc, char** argv) {
  try {
    return wiretwin::benchmark::run(argc > 1 ? std::stoul(argv[1]) : 1) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
