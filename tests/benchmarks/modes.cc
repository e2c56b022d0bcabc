// The default mode beside `--exact`, on random cells. Exits 1 if a rate differs by more than its
// target, or for a cell that loses packets in a fabric, by more than that and its spread over
// seeds.
//
//   ./bazelw run //tests/benchmarks:modes [-- SEED [KIND]]
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

#include "tests/support/cells.h"
#include "tests/support/random_cells.h"

namespace wiretwin::benchmark {
namespace {

using sim::Fidelity;
using testing::RandomCells;

constexpr double kCloseLatencyFactor = 1.1;
constexpr int kSeeds = 5;

struct Kind {
  std::string_view name;
  int cells;
  double most_pct;
  std::string (*draw)(RandomCells&);
};

constexpr std::array kKinds{
    Kind{"streams", 600, 1, [](RandomCells& random) { return random.any() + " duration_s=1"; }},
    Kind{"fabrics", 150, 3,
         [](RandomCells& random) {
           const std::string stream = random.plain();
           return stream + random.fabric() + " duration_s=0.25";
         }},
    Kind{"collectives", 100, 3, [](RandomCells& random) {
           return random.collective({"1MiB", "32MiB", "128MiB", "512MiB"});
         }}};

/// The larger over the smaller. Infinite if only one has a figure.
double factor(double a, double b) { return a == b ? 1 : std::max(a, b) / std::min(a, b); }

double speed_of(const Outcome& outcome) {
  return outcome.gbps.value_or(outcome.algbw_gbps.value_or(0));
}

/// How far the default mode's range over seeds lies outside the exact one's.
double factor_over_seeds(testing::Cells& cells, const std::string& settings) {
  const auto range = [&](Fidelity fidelity) {
    std::vector<double> speeds;
    for (int seed = 1; seed <= kSeeds; ++seed) {
      speeds.push_back(
          speed_of(cells.predict(fmt::format("{} seed={}", settings, seed), fidelity)));
    }
    return std::ranges::minmax(speeds);
  };
  const auto fast = range(Fidelity::fast);
  const auto exact = range(Fidelity::exact);
  return std::max({1.0, fast.min / exact.max, exact.min / fast.max});
}

bool run(const Kind& kind, std::uint64_t seed) {
  testing::Cells cells;
  RandomCells random(seed);
  double worst_rate = 1;
  int close_rates = 0;
  int close_latencies = 0;
  for (int i = 0; i < kind.cells; ++i) {
    const std::string settings = kind.draw(random);
    const Outcome fast = cells.predict(settings);
    const Outcome exact = cells.predict(settings, Fidelity::exact);
    const auto is_close = [&](double rate) { return 100 * (rate - 1) <= kind.most_pct; };
    double rate = factor(speed_of(fast), speed_of(exact));
    if (!is_close(rate) && exact.drops_switch && exact.loss_pct > 0) {
      rate = factor_over_seeds(cells, settings);
    }
    if (!is_close(rate)) {
      fmt::print(stderr, "{}: {} and {} exactly\n", settings, speed_of(fast), speed_of(exact));
    }
    worst_rate = std::max(worst_rate, rate);
    close_rates += is_close(rate) ? 1 : 0;
    close_latencies += factor(fast.latency_p50_us.value_or(0), exact.latency_p50_us.value_or(0)) <=
                               kCloseLatencyFactor
                           ? 1
                           : 0;
  }
  fmt::print(
      "{}: {} of {} rates are within {}%, the worst {:.2f}% apart: {}. {} median latencies "
      "are within 10%\n",
      kind.name, close_rates, kind.cells, kind.most_pct, 100 * (worst_rate - 1),
      close_rates == kind.cells ? "met" : "MISSED", close_latencies);
  return close_rates == kind.cells;
}

}  // namespace
}  // namespace wiretwin::benchmark

int main(int argc, char** argv) {
  try {
    bool is_met = true;
    for (const auto& kind : wiretwin::benchmark::kKinds) {
      if (argc < 3 || kind.name == argv[2]) {
        is_met &= wiretwin::benchmark::run(kind, argc > 1 ? std::stoul(argv[1]) : 1);
      }
    }
    return is_met ? 0 : 1;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
