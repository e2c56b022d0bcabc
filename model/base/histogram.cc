#include "model/base/histogram.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace wiretwin {

void Histogram::add(const Histogram& other) {
  counts_.resize(std::max(counts_.size(), other.counts_.size()));
  std::ranges::transform(other.counts_, counts_, counts_.begin(), std::plus());
}

Duration Histogram::mean_since(const Histogram& earlier) const {
  double sum = 0;
  double weight = 0;
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    const auto recent = static_cast<double>(count_since(earlier, i));
    sum += recent * middle_of(i);
    weight += recent;
  }
  return Duration{weight > 0 ? nearest(sum / weight) : 0};
}

void Histogram::extend(const Histogram& earlier, double times) {
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    counts_[i] += nearest(static_cast<double>(count_since(earlier, i)) * times);
  }
}

std::optional<Duration> Histogram::percentile(double share) const {
  const double wanted = share * static_cast<double>(std::reduce(counts_.begin(), counts_.end()));
  Count seen = 0;
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    seen += counts_[i];
    if (seen > 0 && static_cast<double>(seen) >= wanted) {
      return Duration{nearest(middle_of(i))};
    }
  }
  return std::nullopt;
}

}  // namespace wiretwin
