// A queue that stops allocating once it has been as long as it gets.
#pragma once

#include <algorithm>
#include <vector>

#include "model/base/units.h"

namespace wiretwin::sim {

template <class T>
class Fifo {
 public:
  bool empty() const { return head_ == tail_; }
  Count size() const { return tail_ - head_; }
  const T& operator[](Count index) const { return slots_[slot_of(head_ + index)]; }
  const T& front() const { return (*this)[0]; }
  T& front() { return slots_[slot_of(head_)]; }
  T& back() { return slots_[slot_of(tail_ - 1)]; }

  void push(const T& value) {
    if (size() > mask_) {
      grow();
    }
    slots_[slot_of(tail_++)] = value;
  }
  T pop() { return slots_[slot_of(head_++)]; }

 private:
  std::size_t slot_of(Count place) const { return static_cast<std::size_t>(place & mask_); }

  void grow() {
    const Count held = size();
    std::ranges::rotate(slots_, slots_.begin() + (head_ & mask_));
    slots_.resize(std::max<std::size_t>(2, 2 * slots_.size()));
    mask_ = std::ssize(slots_) - 1;
    head_ = 0;
    tail_ = held;
  }

  std::vector<T> slots_;
  Count mask_ = -1;
  Count head_ = 0;
  Count tail_ = 0;
};

}  // namespace wiretwin::sim
