// Counts what happens to a run's packets or messages.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "model/base/histogram.h"
#include "model/base/units.h"
#include "sim/core/scheduler.h"
#include "sim/core/train.h"

namespace wiretwin::sim {

/// Those before `call_launched` count packets or messages.
enum class Tally {
  offered,    ///< Handed over by the sending application.
  landed,     ///< Safe at the receiver; a large message lands in fractions.
  delivered,  ///< Taken by the receiving application.
  dropped_at_nic,
  dropped_at_ring,
  dropped_at_socket,
  refused,  ///< Carried to the receiver in vain, and sent again; also in fractions.
  call_launched,
  call_ended,
  rnr_stall,
};

template <class T>
class PerTally {
 public:
  static constexpr std::size_t kSize = static_cast<std::size_t>(Tally::rnr_stall) + 1;

  template <class Compute>
  static PerTally from(Compute compute) {
    PerTally all;
    for (std::size_t i = 0; i < kSize; ++i) {
      all.values_[i] = compute(static_cast<Tally>(i));
    }
    return all;
  }

  T& operator[](Tally tally) { return values_[static_cast<std::size_t>(tally)]; }
  const T& operator[](Tally tally) const { return values_[static_cast<std::size_t>(tally)]; }

  T dropped() const {
    return (*this)[Tally::dropped_at_nic] + (*this)[Tally::dropped_at_ring] +
           (*this)[Tally::dropped_at_socket];
  }

 private:
  std::array<T, kSize> values_{};
};

class Meter {
 public:
  explicit Meter(const Scheduler& clock) : clock_(clock) {}

  void add(Tally tally, Count amount) { add_fraction(tally, static_cast<double>(amount)); }
  void add_fraction(Tally tally, double amount) {
    totals_[tally] += amount;
    moments_[tally] += amount * static_cast<double>(clock_.now().time_since_epoch().count());
  }

  /// Messages sent at `born` reach the application now.
  void deliver(Instant born, Count messages) {
    latencies_.add(clock_.now() - born, messages);
    count_delivered(messages);
  }

  /// The two halves of `deliver`, for packets that each have their own time.
  void record_latencies(Instant born, const Train& train);
  void count_delivered(Count messages) {
    longest_gap_ = longest_gap();
    last_delivery_ = clock_.now();
    add(Tally::delivered, messages);
  }

  const PerTally<double>& totals() const { return totals_; }
  /// Each total's integral over time so far, in picoseconds.
  PerTally<double> integrals() const;
  const Histogram& latencies() const { return latencies_; }
  /// The longest time without a delivery.
  Duration longest_gap() const { return std::max(longest_gap_, clock_.now() - last_delivery_); }

 private:
  const Scheduler& clock_;
  PerTally<double> totals_;
  PerTally<double> moments_;
  Histogram latencies_;
  Instant last_delivery_;
  Duration longest_gap_{};
};

}  // namespace wiretwin::sim
