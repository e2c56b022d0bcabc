// What a fabric's connections and links count.
#pragma once

#include <array>
#include <cstddef>

#include "model/base/units.h"

namespace wiretwin::sim::fabric {

enum class Counted {
  // A connection's packets.
  sent,  ///< Those sent again included.
  resent,
  marked,
  dropped_at_switch,
  dropped_at_nic,
  dropped_at_host,  ///< In a ring or a socket.
  discarded,        ///< Out of order, a duplicate, or part of a broken datagram.
  delivered,
  // A connection's seconds.
  transit,    ///< From the sending NIC to the application, summed over the packets delivered.
  stalled,    ///< Waiting out the ack timeout.
  throttled,  ///< Waiting for DCQCN alone.
  // A link's seconds, and its pause frames.
  busy,
  paused,
  pauses,
};

class Counts {
 public:
  double& operator[](Counted seen) { return values_[static_cast<std::size_t>(seen)]; }
  double operator[](Counted seen) const { return values_[static_cast<std::size_t>(seen)]; }

  /// Without `to_seconds`'s division, since it is done for every packet.
  void add_time(Counted seen, Duration time) {
    (*this)[seen] += static_cast<double>(time.count()) * 1e-12;
  }

  double dropped() const {
    return (*this)[Counted::dropped_at_switch] + (*this)[Counted::dropped_at_nic] +
           (*this)[Counted::dropped_at_host];
  }
  double wasted() const { return dropped() + (*this)[Counted::discarded]; }
  /// The packets that are no longer on their way.
  double ended() const { return wasted() + (*this)[Counted::delivered]; }

  friend Counts operator+(Counts a, const Counts& b) {
    for (std::size_t i = 0; i < a.values_.size(); ++i) {
      a.values_[i] += b.values_[i];
    }
    return a;
  }
  friend Counts operator*(Counts counts, double factor) {
    for (double& value : counts.values_) {
      value *= factor;
    }
    return counts;
  }
  friend Counts operator-(const Counts& a, const Counts& b) { return a + b * -1; }

 private:
  std::array<double, static_cast<std::size_t>(Counted::pauses) + 1> values_{};
};

}  // namespace wiretwin::sim::fabric
