// Random numbers that follow from a seed alone, and are the same with every library.
#pragma once

#include <cstdint>

#include "model/base/units.h"

namespace wiretwin {

/// SplitMix64 (Steele, Lea and Flood, 2014).
class Draws {
 public:
  explicit constexpr Draws(std::uint64_t seed) : state_(seed) {}

  constexpr std::uint64_t next() {
    std::uint64_t value = state_ += 0x9e3779b97f4a7c15;
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
  }
  /// From 0 up to 1.
  constexpr double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  /// From 0 up to `choices`, which is below 2^32.
  constexpr Count below(Count choices) {
    return static_cast<Count>(((next() >> 32) * static_cast<std::uint64_t>(choices)) >> 32);
  }

 private:
  std::uint64_t state_;
};

}  // namespace wiretwin
