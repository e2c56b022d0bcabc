// Counts what happens to each flow's messages and packets.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "model/base/histogram.h"
#include "model/base/units.h"
#include "sim/core/world.h"

namespace wiretwin::sim {

enum class Tally {
  // Messages, which under DPDK are packets.
  offered,    ///< Handed over by the sending application.
  landed,     ///< Safe at the receiver; a large message lands in fractions.
  delivered,  ///< Taken by the receiving application.
  dropped_at_switch,
  dropped_at_nic,
  dropped_at_ring,
  dropped_at_socket,
  refused,    ///< Sent to a receiver that was not ready, and so sent again; also in fractions.
  discarded,  ///< Carried to the receiver after one that was lost; also in fractions.
  resent,     ///< Sent again after a loss; also in fractions.
  // Packets of data, those sent again included.
  packet_sent,
  packet_arrived,
  packet_lost_at_switch,
  packet_lost_at_nic,
  packet_marked,
  packet_resent,
  // Others.
  byte_offered,  ///< Only where messages differ in size.
  byte_delivered,
  call_launched,
  call_ended,
  rnr_stall,
};

class Counts {
 public:
  static constexpr std::size_t kSize = static_cast<std::size_t>(Tally::rnr_stall) + 1;

  template <class Compute>
  static Counts from(Compute compute) {
    Counts all;
    for (std::size_t i = 0; i < kSize; ++i) {
      all.values_[i] = compute(static_cast<Tally>(i));
    }
    return all;
  }

  double& operator[](Tally tally) { return values_[static_cast<std::size_t>(tally)]; }
  double operator[](Tally tally) const { return values_[static_cast<std::size_t>(tally)]; }
  Counts& operator+=(const Counts& other) {
    return *this = from([&](Tally tally) { return (*this)[tally] + other[tally]; });
  }

  /// Messages that are lost for good.
  double dropped() const {
    return (*this)[Tally::dropped_at_switch] + (*this)[Tally::dropped_at_nic] +
           (*this)[Tally::dropped_at_ring] + (*this)[Tally::dropped_at_socket];
  }
  double packets_lost() const {
    return (*this)[Tally::packet_lost_at_switch] + (*this)[Tally::packet_lost_at_nic];
  }
  double packets_on_their_way() const {
    return (*this)[Tally::packet_sent] - (*this)[Tally::packet_arrived] - packets_lost();
  }

 private:
  std::array<double, kSize> values_{};
};

/// From the sending of a message to the receiving application, and to the result computed on it.
struct Latencies {
  Histogram to_receiver;
  Histogram to_result;
};

class Meters;

/// One flow's counts, and the stages that it passes.
class Meter : Pinned {
 public:
  Meter(World& world, Meters& all) : world_(world), all_(all) {}

  void add(Tally tally, Count amount) { add_fraction(tally, static_cast<double>(amount)); }
  void add_fraction(Tally tally, double amount) {
    totals_[tally] += amount;
    moments_[tally] += amount * static_cast<double>(world_.now().time_since_epoch().count());
  }

  /// Messages sent at `born` reach the application now.
  void deliver(Instant born, Count messages) {
    record_latency(world_.now() - born, messages);
    count_delivered(messages);
  }
  /// The two halves of `deliver`, for packets that each have their own time.
  void record_latencies(Instant born, const Train& train);
  void count_delivered(Count messages);
  void record_latency(Duration time, Count messages);
  /// A compute call ends now. `is_first` is false for further flows that share it.
  void record_result(Instant born, bool is_first);
  /// That many of a receive ring's descriptors are in use.
  void note_ring(Count in_use);

  /// A control loop has acted, and takes about this long to find its level.
  void expect_settling(Duration time);

  /// What its senders are set to send.
  struct Pace {
    Rate mean;
    Duration burst_period{};
    bool can_wait = true;  ///< A sensor's data cannot, nor can a burst's.
  };
  void add_sender(Pace pace) { pace_ = {pace_.mean + pace.mean, pace.burst_period, pace.can_wait}; }
  /// Its mean is 0 unless the flow is paced and lasts.
  const Pace& pace() const { return pace_; }

  void passes(const Gauge& gauge);
  /// Its flow stops sending, though the run goes on.
  void read_gauges();
  /// For a wait of this flow's own.
  Gauge& add_gauge(Stage stage);
  /// For one more flow, once nothing is left of the last. The totals go on adding up.
  void restart();
  /// Its flow has ended, and waits for nothing any more.
  void end_waits();

  const Counts& totals() const { return totals_; }
  /// Each total's integral over time so far, in picoseconds.
  Counts integrals() const;
  /// 0 if it has no such ring.
  Count peak_ring() const { return peak_ring_; }

  struct Passed {
    const Gauge* gauge = nullptr;
    Duration before{};              ///< What it read when the flow came to it.
    std::optional<Duration> after;  ///< At `read_gauges`.
  };
  /// Both are empty unless the run has several flows. A gauge may be there more than once.
  const Latencies& own_latencies() const { return latencies_; }
  const std::vector<Passed>& gauges() const { return gauges_; }
  void forget_latencies() { latencies_ = {}; }

 private:
  World& world_;
  Meters& all_;
  Counts totals_;
  Counts moments_;
  Latencies latencies_;
  Count peak_ring_ = 0;
  Pace pace_;
  std::vector<Passed> gauges_;
  std::vector<Gauge*> own_gauges_;
  std::vector<Gauge*> spare_gauges_;
};

/// Those of a whole run.
class Meters : Pinned {
 public:
  /// `has_several` says whether there may be more than one flow.
  Meters(World& world, bool has_several) : world_(world), has_several_(has_several) {}

  Meter& add_flow() { return flows_.emplace_back(world_, *this); }
  std::deque<Meter>& flows() { return flows_; }
  const std::deque<Meter>& flows() const { return flows_; }
  bool has_several() const { return has_several_; }

  Counts totals() const;
  const Latencies& latencies() const { return latencies_; }
  Count peak_ring() const { return peak_ring_; }
  /// The same since the last call.
  Count take_ring_peak() { return std::exchange(recent_ring_, 0); }
  /// The longest time without a delivery.
  Duration longest_gap() const { return std::max(longest_gap_, world_.now() - last_delivery_); }
  void forget_gaps() {
    longest_gap_ = {};
    last_delivery_ = world_.now();
  }
  /// The longest that any flow has said to expect.
  Duration settling_time() const { return settling_time_; }

 private:
  friend class Meter;

  World& world_;
  bool has_several_;
  std::deque<Meter> flows_;
  Latencies latencies_;
  Count peak_ring_ = 0;
  Count recent_ring_ = 0;
  Instant last_delivery_;
  Duration longest_gap_{};
  Duration settling_time_{};
};

/// A flow's gauge of a wait that few flows ever meet, made when it is first needed.
class RareWait {
 public:
  explicit RareWait(Stage stage) : stage_(stage) {}

  void add(Meter& meter, Span span) { gauge(meter).add(span); }
  void set_waiting(Meter& meter, bool waiting, Instant now) {
    if (waiting || gauge_ != nullptr) {
      gauge(meter).set_waiting(waiting, now);
    }
  }

 private:
  Gauge& gauge(Meter& meter) {
    gauge_ = gauge_ != nullptr ? gauge_ : &meter.add_gauge(stage_);
    return *gauge_;
  }

  Stage stage_;
  Gauge* gauge_ = nullptr;
};

}  // namespace wiretwin::sim
