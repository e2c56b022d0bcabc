#include "sim/core/histogram.h"

#include <numeric>

namespace wiretwin::sim {

void Histogram::extend(const Histogram& earlier, double times) {
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    const Count recent = counts_[i] - (i < earlier.counts_.size() ? earlier.counts_[i] : 0);
    counts_[i] += nearest(static_cast<double>(recent) * times);
  }
}

std::optional<Duration> Histogram::percentile(double share) const {
  const double wanted = share * static_cast<double>(std::reduce(counts_.begin(), counts_.end()));
  Count seen = 0;
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    seen += counts_[i];
    if (seen > 0 && static_cast<double>(seen) >= wanted) {
      const std::uint64_t middle = ((i + kFirstBucket) << kShift) | (1ULL << (kShift - 1));
      return Duration{nearest(std::bit_cast<double>(middle))};
    }
  }
  return std::nullopt;
}

}  // namespace wiretwin::sim
