// Random numbers whose mean settles quickly.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "sim/core/world.h"

namespace wiretwin::sim {

/// Uniform in (0, 1). Each round of draws deals every sixteenth of the range once, in random order,
/// and in mirrored pairs, so a short run has the mean of a long one.
class Stratified {
 public:
  explicit Stratified(World& world) : world_(world) {}

  double draw() {
    if (left_ == 0) {
      deal();
    }
    std::swap(deck_[world_.random() % left_], deck_[left_ - 1]);
    return deck_[--left_];
  }

 private:
  void deal() {
    for (std::size_t i = 0; i < kStrata / 2; ++i) {
      const double within = world_.uniform();
      deck_[i] = (static_cast<double>(i) + within) / kStrata;
      deck_[kStrata - 1 - i] = 1 - deck_[i];
    }
    left_ = kStrata;
  }

  static constexpr std::size_t kStrata = 16;
  World& world_;
  std::array<double, kStrata> deck_{};
  std::size_t left_ = 0;
};

}  // namespace wiretwin::sim
