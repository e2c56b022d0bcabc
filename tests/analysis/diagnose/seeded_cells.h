// Random cells, simulated with or without a fault and given noise, as if they had been measured.
#pragma once

#include <cstdint>
#include <random>
#include <string>

#include "analysis/diagnose/diagnose.h"
#include "tests/support/cells.h"

namespace wiretwin::testing {

struct SeededCell {
  std::string settings;
  std::string fault;    ///< Its name in `faults.yaml`; empty for a healthy cell.
  std::string changes;  ///< What the fault did to the settings.
  Plan measured;        ///< One row, with the settings as they should have been.
};

class SeededCells {
 public:
  explicit SeededCells(std::uint32_t seed) : random_(seed) {}

  SeededCell healthy();
  /// Draws a cell, a fault and a form of it evenly, until that costs more than a tenth of the rate.
  SeededCell faulty();

 private:
  template <class List>
  const auto& one_of(const List& list) {
    return *(list.begin() + static_cast<std::ptrdiff_t>(random_() % list.size()));
  }
  std::string draw(const std::string& name, const std::vector<std::string>& values);
  std::string draw_settings();
  Figure with_noise(const Figure& figure);
  Outcome as_measured(const Outcome& simulated);

  Cells cells_;
  std::mt19937 random_;
};

/// Counts how diagnoses of such cells came out.
struct Score {
  void add(const SeededCell& cell, const Diagnoses& diagnoses);

  int cells = 0;
  int with_cause = 0;
  int first = 0;  ///< The true fault is the cause.
  int named = 0;  ///< It is among the three that the diagnosis names.
};

}  // namespace wiretwin::testing
