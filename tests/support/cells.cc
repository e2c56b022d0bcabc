#include "tests/support/cells.h"

#include <iterator>
#include <limits>
#include <sstream>

#include "scenarios/built_in.h"
#include "sim/simulator.h"

namespace wiretwin::testing {
namespace {

Sweep sweep_of(std::string_view settings) {
  std::istringstream words{std::string(settings)};
  return read_overrides({std::istream_iterator<std::string>(words), {}});
}

}  // namespace

Cells::Cells() : catalog_(built_in_descriptions()) {}

Plan Cells::plan(std::string_view settings) {
  return plan_scenario({}, sweep_of(settings), catalog_);
}

Plan Cells::plan_of(const TextFile& file, std::string_view settings) {
  return plan_file(file, sweep_of(settings), catalog_);
}

Outcome Cells::predict(std::string_view settings, sim::Fidelity fidelity) {
  return sim::Simulator(fidelity).run(setup(settings)).outcome;
}

double Cells::gbps(std::string_view settings, sim::Fidelity fidelity) {
  return known(predict(settings, fidelity).gbps);
}

Plan Cells::measured(const std::string& name) {
  return plan_of(read_text_file("scenarios/measured/" + name, kResultsSizeLimit));
}

double known(const Figure& figure) {
  return figure.value_or(std::numeric_limits<double>::quiet_NaN());
}

}  // namespace wiretwin::testing
