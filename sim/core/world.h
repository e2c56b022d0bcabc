// All that the devices of one run share. Nothing is global, so runs may go side by side.
#pragma once

#include <cstdint>
#include <deque>
#include <random>
#include <utility>

#include "sim/core/gauge.h"
#include "sim/core/scheduler.h"
#include "sim/core/train.h"

namespace wiretwin::sim {

class World : public Scheduler, Pinned {
 public:
  World(Fidelity fidelity, std::uint64_t seed, Tracer tracer = {})
      : fidelity_(fidelity), random_(seed), tracer_(std::move(tracer)) {}

  Fidelity fidelity() const { return fidelity_; }
  std::mt19937_64& random() { return random_; }

  Gauge& add_gauge(Point point) {
    return gauges_.emplace_back(point, gauges_.size(), tracer_ ? &tracer_ : nullptr);
  }
  const std::deque<Gauge>& gauges() const { return gauges_; }

 private:
  Fidelity fidelity_;
  std::mt19937_64 random_;
  Tracer tracer_;
  std::deque<Gauge> gauges_;
};

/// A piece of hardware that serves one thing at a time, and whose busy time is gauged.
class Stage {
 public:
  Stage(World& world, Point point) : world_(world), gauge_(world.add_gauge(point)) {}

  Instant free_at() const { return server_.free_at(); }

  /// `work` is the whole train's; it is shared evenly, rounding up.
  void pass(Train& train, Duration work) {
    gauge_.add(server_.pass(train, Duration{ceil_div(work.count(), train.size())}));
  }

  /// Takes capacity for small control traffic, which slips between packets and does not queue.
  void charge(Duration work) { gauge_.add(server_.book(world_.now(), work)); }

 private:
  World& world_;
  Gauge& gauge_;
  Server server_;
};

}  // namespace wiretwin::sim
