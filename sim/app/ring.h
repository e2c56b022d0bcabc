// A queue of packets or messages that remembers when each was sent.
#pragma once

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "model/base/units.h"
#include "sim/core/fifo.h"

namespace wiretwin::sim {

struct Leg;

/// Packets that the application handed over at one time.
struct Run {
  Instant born;
  Count count = 0;
  const Leg* leg = nullptr;  ///< Only where legs share the queue.
};

class Ring {
 public:
  /// For a queue that some window or pool already bounds.
  Ring() = default;
  explicit Ring(Count capacity) : capacity_(capacity) {}

  Count size() const { return size_; }
  Count room() const { return capacity_ - size_; }

  void push(Run run) {
    if (run.count > room()) {
      throw std::logic_error("the simulator overfilled a ring");
    }
    size_ += run.count;
    if (!runs_.empty() && run.leg == runs_.back().leg &&
        std::chrono::abs(run.born - runs_.back().born) <= resolution(run.born)) {
      runs_.back().count += run.count;
    } else if (run.count > 0) {
      runs_.push(run);
    }
  }

  /// Up to `most` from the oldest run. The ring must not be empty.
  Run pop_run(Count most) {
    Run& oldest = runs_.front();
    const Run taken{oldest.born, std::min(most, oldest.count), oldest.leg};
    size_ -= taken.count;
    oldest.count -= taken.count;
    if (oldest.count == 0) {
      runs_.pop();
    }
    return taken;
  }

  /// Passes the oldest `count` to `take`, run by run.
  template <class Take>
  void pop(Count count, Take take) {
    while (count > 0) {
      const Run run = pop_run(count);
      count -= run.count;
      take(run);
    }
  }

  void move_to(Ring& other, Count count) {
    pop(count, [&](Run run) { other.push(run); });
  }

 private:
  /// A long queue keeps its times only to a fraction of its age, which bounds its memory.
  Duration resolution(Instant newest) const {
    constexpr Count kMostRuns = 512;
    return runs_.size() < kMostRuns ? Duration{} : (newest - runs_.front().born) / kMostRuns;
  }

  Count capacity_ = std::numeric_limits<Count>::max();
  Count size_ = 0;
  Fifo<Run> runs_;
};

}  // namespace wiretwin::sim
