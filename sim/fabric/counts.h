// What a fabric's connections and links count.
#pragma once

#include <array>
#include <cstddef>

#include "model/units.h"

namespace wiretwin::sim::fabric {

enum class Seen {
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
  double& operator[](Seen seen) { return values_[static_cast<std::size_t>(seen)]; }
  double operator[](Seen seen) const { return values_[static_cast<std::size_t>(seen)]; }

  /// Without `to_seconds`'s division, since it is done for every packet.
  void add_time(Seen seen, Duration time) {
    (*this)[seen] += static_cast<double>(time.count()) * 1e-12;
  }

  double dropped() const {
    return (*this)[Seen::dropped_at_switch] + (*this)[Seen::dropped_at_nic] +
           (*this)[Seen::dropped_at_host];
  }
  double in_vain() const { return dropped() + (*this)[Seen::discarded]; }
  /// The packets that are no longer on their way.
  double ended() const { return in_vain() + (*this)[Seen::delivered]; }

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
  std::array<double, static_cast<std::size_t>(Seen::pauses) + 1> values_{};
};

}  // namespace wiretwin::sim::fabric
