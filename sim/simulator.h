// The simulator as a backend: a cell in, a row's figures out.
//
//   const Row row = Simulator(Fidelity::fast).run(catalog.resolve(cell));
#pragma once

#include "model/backend.h"
#include "sim/core/train.h"

namespace wiretwin::sim {

class Simulator final : public Backend {
 public:
  explicit Simulator(Fidelity fidelity = Fidelity::fast) : fidelity_(fidelity) {}

  /// A cell that needs a stage which the simulator lacks is `deferred`, with the reason as its
  /// note.
  Row run(const Setup& setup) const override;

 private:
  Fidelity fidelity_;
};

}  // namespace wiretwin::sim
