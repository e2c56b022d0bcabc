// Random numbers whose mean settles quickly.
#pragma once

#include <array>
#include <cstddef>
#include <random>
#include <utility>

namespace wiretwin::sim {

/// Uniform in (0, 1). Each round of draws deals every sixteenth of the range once, in random order,
/// and in mirrored pairs, so a short run has the mean of a long one. The standard distributions
/// are avoided because they differ between libraries.
class Stratified {
 public:
  explicit Stratified(std::mt19937_64& random) : random_(random) {}

  double draw() {
    if (left_ == 0) {
      deal();
    }
    std::swap(deck_[random_() % left_], deck_[left_ - 1]);
    return deck_[--left_];
  }

 private:
  void deal() {
    for (std::size_t i = 0; i < kStrata / 2; ++i) {
      const double within = static_cast<double>(random_() >> 11) * 0x1p-53;
      deck_[i] = (static_cast<double>(i) + within) / kStrata;
      deck_[kStrata - 1 - i] = 1 - deck_[i];
    }
    left_ = kStrata;
  }

  static constexpr std::size_t kStrata = 16;
  std::mt19937_64& random_;
  std::array<double, kStrata> deck_{};
  std::size_t left_ = 0;
};

}  // namespace wiretwin::sim
