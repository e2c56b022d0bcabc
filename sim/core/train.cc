#include "sim/core/train.h"

namespace wiretwin::sim {

void Train::reset(Count size, Instant first, Duration spacing) {
  size_ = size;
  first_ = first;
  last_ = first + spacing * (size - 1);
  times_.resize(is_exact_ && size > 1 ? static_cast<std::size_t>(size) : 0);
  for (Instant& time : times_) {
    time = first;
    first += spacing;
  }
}

void Train::reset(const std::vector<Instant>& times) {
  size_ = std::ssize(times);
  if (size_ > 0) {
    first_ = times.front();
    last_ = times.back();
  }
  times_.assign(times.begin(), is_exact_ && size_ > 1 ? times.end() : times.begin());
}

void Train::truncate(Count size) {
  last_ = time_of(size - 1);
  size_ = size;
  times_.resize(size > 1 ? std::min(times_.size(), static_cast<std::size_t>(size)) : 0);
}

void Train::merge(Count group) {
  first_ = time_of(group - 1);
  size_ /= group;
  if (!times_.empty()) {
    for (Count i = 0; i < size_; ++i) {
      times_[static_cast<std::size_t>(i)] = time_of((i + 1) * group - 1);
    }
    times_.resize(size_ > 1 ? static_cast<std::size_t>(size_) : 0);
  }
}

}  // namespace wiretwin::sim
