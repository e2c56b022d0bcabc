// Latency percentiles in fixed memory.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "model/base/units.h"

namespace wiretwin {

/// Buckets grow with their value, so that a percentile is within 0.4%.
class Histogram {
 public:
  Histogram() = default;
  explicit Histogram(std::vector<Count> counts) : counts_(std::move(counts)) {}

  const std::vector<Count>& counts() const { return counts_; }

  /// Allocates only for a value larger than all before it. `value` must not be negative.
  void add(Duration value, Count weight) {
    // A double's exponent and leading bits are just such a bucket number.
    const auto bits = std::bit_cast<std::uint64_t>(static_cast<double>(value.count() | 1));
    const std::size_t bucket = (bits >> kShift) - kFirstBucket;
    if (bucket >= counts_.size()) {
      counts_.resize(bucket + 1);
    }
    counts_[bucket] += weight;
  }

  void add(const Histogram& other);

  /// The mean of what was added since `earlier`; 0 if nothing was.
  Duration mean_since(const Histogram& earlier) const;

  /// As if what was added since `earlier` had come `times` more times.
  void extend(const Histogram& earlier, double times);

  /// `share` is from 0 to 1. Empty if nothing was added.
  std::optional<Duration> percentile(double share) const;

 private:
  static constexpr int kShift = 52 - 7;
  static constexpr std::uint64_t kFirstBucket = std::bit_cast<std::uint64_t>(1.0) >> kShift;

  static double middle_of(std::size_t bucket) {
    return std::bit_cast<double>(((bucket + kFirstBucket) << kShift) | (1ULL << (kShift - 1)));
  }
  Count count_since(const Histogram& earlier, std::size_t bucket) const {
    return counts_[bucket] - (bucket < earlier.counts_.size() ? earlier.counts_[bucket] : 0);
  }

  std::vector<Count> counts_;
};

}  // namespace wiretwin
