// The least value of a setting, such as a ring's depth, with which a cell loses nothing.
#pragma once

#include "model/run/backend.h"
#include "model/scenario/variable.h"

namespace wiretwin {

/// Raises the value until nothing is lost, and then halves the interval: to the last unit for a
/// count, and to 0.5% for a size. A RoCE send that finds no receive counts as lost, and so does
/// data that is never sent. Its row is that of the least value that passed, or else a failed one
/// that says why none does, as when a queue only grows.
class LeastSearch final : public Backend {
 public:
  /// Throws InputError unless the name is that of a count or a size.
  LeastSearch(const Backend& trials, std::string_view name);

  Row run(const Setup& setup) const override;

 private:
  const Backend& trials_;
  const Variable& variable_;
};

/// Such as "at a switch", or "62% at a switch and 38% at a receive ring"; empty if none was lost.
std::string places_of_loss(const Outcome& outcome);

}  // namespace wiretwin
