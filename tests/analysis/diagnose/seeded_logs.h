// Random logs of nccl-tests, perftest and iperf3, from a simulated machine with or without a fault.
// Each shows only what its tool prints, and the machine's values are drawn from their uncertainty.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "analysis/diagnose/diagnose.h"
#include "analysis/diagnose/faults.h"
#include "tests/support/cells.h"

namespace wiretwin::testing {

struct SeededLog {
  std::string settings;                      ///< As they really were, but for the fault.
  const diagnosing::Fault* fault = nullptr;  ///< Null for a healthy log.
  std::string changes;                       ///< What the fault did to them.
  std::string text;
};

class SeededLogs {
 public:
  explicit SeededLogs(std::uint32_t seed) : random_(seed) {}

  SeededLog healthy() { return log_of(draw_run(), {}); }
  /// Draws a run, a fault and a form of it evenly, until that costs a third of the speed.
  SeededLog faulty();
  /// On two Sparks, from 8 B to 4 GiB.
  SeededLog thirty_sizes(const diagnosing::Changes& changes);

  /// As the commands would read it.
  Plan read(const SeededLog& log);
  Diagnoses diagnosed(const SeededLog& log);

 private:
  struct Run {
    std::string settings;
    std::vector<double> sizes;
    diagnosing::Changes machine;
    bool is_verbose = false;  ///< It has NCCL's INFO lines.
  };

  template <class List>
  const auto& one_of(const List& list) {
    return *(list.begin() + static_cast<std::ptrdiff_t>(random_() % list.size()));
  }
  std::string draw(const std::string& name, const std::vector<std::string>& values);
  double normal();
  Run draw_run();
  Run on_drawn_machine(std::string settings, std::vector<double> sizes);
  Setup setup_of(const Run& run, double size, const diagnosing::Changes& changes);
  SeededLog log_of(const Run& run, const diagnosing::Changes& changes);

  Cells cells_;
  std::mt19937 random_;
};

/// Counts how diagnoses of such logs came out.
struct Score {
  void add(const SeededLog& log, const Diagnoses& diagnoses);

  int with_cause = 0;
  int first = 0;  ///< The true fault is the cause.
  int named = 0;  ///< It is among the three that the diagnosis names.
  /// The sums of the faults' `odds`, over all logs and over those of `first`.
  double odds = 0;
  double odds_of_first = 0;
};

}  // namespace wiretwin::testing
