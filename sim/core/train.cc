#include "sim/core/train.h"

#include <algorithm>

namespace wiretwin::sim {

void Train::reset(Count size, Instant first, Duration spacing) {
  size_ = size;
  first_ = first;
  last_ = first + spacing * (size - 1);
  if (is_exact_) {
    times_.resize(static_cast<std::size_t>(size));
    for (Instant& time : times_) {
      time = first;
      first += spacing;
    }
  }
}

void Train::delay(Duration time) {
  first_ += time;
  last_ += time;
  for (Instant& each : times_) {
    each += time;
  }
}

void Train::hold_until(Instant time) {
  if (time <= first_) {
    return;
  }
  first_ = time;
  last_ = std::max(last_, time);
  for (Instant& each : times_) {
    each = std::max(each, time);
  }
}

Instant Train::time_of(Count index) const {
  if (is_exact_) {
    return times_[static_cast<std::size_t>(index)];
  }
  return index == size_ - 1 ? last_ : first_ + (last_ - first_) / (size_ - 1) * index;
}

void Train::truncate(Count size) {
  last_ = time_of(size - 1);
  size_ = size;
  times_.resize(is_exact_ ? static_cast<std::size_t>(size) : 0);
}

void Train::merge(Count group) {
  first_ = time_of(group - 1);
  size_ /= group;
  if (is_exact_) {
    for (Count i = 0; i < size_; ++i) {
      times_[static_cast<std::size_t>(i)] = time_of((i + 1) * group - 1);
    }
    times_.resize(static_cast<std::size_t>(size_));
  }
}

Span Server::pass(Train& train, Duration each) {
  const Span span = book(train.first_, each * train.size_);
  train.first_ = span.begin + each;
  if (!train.is_exact_) {
    // The last packet waits either for all the others or for nothing.
    train.last_ = std::max(span.end, train.last_ + each);
    return span;
  }
  Instant done = span.begin;
  for (Instant& time : train.times_) {
    done = std::max(done, time) + each;
    time = done;
  }
  train.last_ = done;
  return span;
}

Span Server::pass_or_drop(Train& train, Duration each, Count depth) {
  const Instant begin = std::max(train.first_, free_at_);
  const Duration longest_wait = each * (depth - 1);
  if (!train.is_exact_) {
    const Duration slack = train.last_ + longest_wait - begin;
    if (slack < each * (train.size_ - 1)) {
      train.size_ = slack < Duration{} ? 0 : slack / each + 1;
    }
    return train.size_ > 0 ? pass(train, each) : Span{begin, begin};
  }
  Instant done = begin;
  std::size_t kept = 0;
  for (const Instant time : train.times_) {
    if (done - time <= longest_wait) {
      done = std::max(done, time) + each;
      train.times_[kept++] = done;
    }
  }
  train.times_.resize(kept);
  train.size_ = std::ssize(train.times_);
  if (kept == 0) {
    return {begin, begin};
  }
  train.first_ = train.times_.front();
  train.last_ = done;
  return book(begin, each * train.size_);
}

}  // namespace wiretwin::sim
