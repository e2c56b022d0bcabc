// Cells for tests and benchmarks, written as on the command line.
//
//   Cells cells;
//   const Outcome outcome = cells.predict("transport=roce payload_bytes=1MiB");
#pragma once

#include <string>
#include <string_view>

#include "model/run/plan.h"
#include "model/scenario/catalog.h"
#include "sim/core/train.h"

namespace wiretwin::testing {

class Cells {
 public:
  Cells();

  Catalog& catalog() { return catalog_; }

  /// `settings` holds `NAME=VALUE` words.
  Plan plan(std::string_view settings);
  Plan plan_of(const TextFile& file, std::string_view settings = "");
  Setup setup(std::string_view settings) { return plan(settings).setups.front(); }
  Outcome predict(std::string_view settings, sim::Fidelity fidelity = sim::Fidelity::fast);
  /// The predicted `gbps`.
  double gbps(std::string_view settings, sim::Fidelity fidelity = sim::Fidelity::fast);

  /// A file of `scenarios/measured`.
  Plan measured(const std::string& name);

 private:
  Catalog catalog_;
};

/// NaN if it is unknown, so that any check of it fails.
double known(const Figure& figure);

}  // namespace wiretwin::testing
