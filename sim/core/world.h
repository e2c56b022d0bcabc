// All that the parts of one run share. Nothing is global, so runs may go side by side.
#pragma once

#include <cstdint>
#include <deque>
#include <random>
#include <utility>

#include "sim/core/gauge.h"
#include "sim/core/scheduler.h"
#include "sim/core/train.h"

namespace wiretwin::sim {

/// How finely a run is simulated.
struct Detail {
  Fidelity fidelity = Fidelity::fast;
  /// How many of a NIC's bursts travel as one train, and the same for NVLink.
  Count bursts_per_train = 1;
  Count nvlink_bursts_per_train = 1;
  /// Whether switches have queues without end, and so never drop, pause or mark.
  bool has_ideal_switches = false;
};

class World : public Scheduler, Pinned {
 public:
  World(Detail detail, std::uint64_t seed, Tracer tracer = {})
      : detail_(detail), seed_(seed), random_(seed), tracer_(std::move(tracer)) {}

  const Detail& detail() const { return detail_; }
  Fidelity fidelity() const { return detail_.fidelity; }

  std::uint64_t seed() {
    has_used_seed_ = true;
    return seed_;
  }
  std::uint64_t random() {
    has_used_seed_ = true;
    return random_();
  }
  /// From 0 up to 1. The standard distributions are avoided because they differ between libraries.
  double uniform() { return static_cast<double>(random() >> 11) * 0x1p-53; }
  bool has_used_seed() const { return has_used_seed_; }

  Gauge& add_gauge(Stage stage) { return add_gauge(stage, info_of(stage)); }
  Gauge& add_gauge(Stage stage, const StageInfo& info) {
    return gauges_.emplace_back(stage, info, gauges_.size(), tracer_ ? &tracer_ : nullptr);
  }
  const std::deque<Gauge>& gauges() const { return gauges_; }

 private:
  Detail detail_;
  std::uint64_t seed_;
  std::mt19937_64 random_;
  bool has_used_seed_ = false;
  Tracer tracer_;
  std::deque<Gauge> gauges_;
};

/// A piece of hardware that serves one thing at a time, and whose busy time is gauged.
class Resource {
 public:
  explicit Resource(Gauge& gauge) : gauge_(gauge) {}
  Resource(World& world, Stage stage) : gauge_(world.add_gauge(stage)) {}

  const Gauge& gauge() const { return gauge_; }
  Instant free_at() const { return server_.free_at(); }

  void pass(Train& train, Duration each) { gauge_.add(server_.pass(train, each)); }

  /// The same where a second stage, which `other` gauges, takes each packet as it comes.
  void pass(Train& train, Duration each, Gauge& other, Duration others_each) {
    const Instant begin = server_.pass(train, std::max(each, others_each)).begin;
    gauge_.add({begin, begin + each * train.size()});
    other.add({begin, begin + others_each * train.size()});
  }

  Span book(Instant ready, Duration work) {
    const Span span = server_.book(ready, work);
    gauge_.add(span);
    return span;
  }

 private:
  Gauge& gauge_;
  Server server_;
};

}  // namespace wiretwin::sim
