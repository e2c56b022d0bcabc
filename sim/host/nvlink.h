// The links between the GPUs of one host. Each GPU's stores leave in turn, and meet others' at the
// GPU that they go to.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "model/machine/platform.h"
#include "sim/core/fifo.h"
#include "sim/core/world.h"

namespace wiretwin::sim {

class Nvlink : Pinned {
 public:
  struct Store {
    Count from = 0;
    Count to = 0;
    Bytes size;
    Instant ready;
  };

  /// `on_arrival` hears of each store, in order for any two GPUs.
  Nvlink(World& world, const NodeSpec& spec, Count gpus,
         std::function<void(Count from, Count to)> on_arrival);

  void send(const Store& store);

 private:
  struct GpuLinks : Pinned {
    explicit GpuLinks(Nvlink& owner);
    void send_next() { nvlink.send_next(*this); }
    void reach_peer() { nvlink.reach_peer(*this); }

    Nvlink& nvlink;
    Resource out;
    Resource in;
    Fifo<Store> queue;
    bool is_busy = false;
    Train train;  ///< Of the first in the queue, whose size is what is left after it.
    Duration each{};
  };

  struct Arrival {
    void happen() const { nvlink->arrive(*this); }

    Nvlink* nvlink = nullptr;
    Count from = 0;
    Count to = 0;
  };

  void send_next(GpuLinks& links);
  void reach_peer(GpuLinks& links);
  void arrive(const Arrival& arrival) const { on_arrival_(arrival.from, arrival.to); }

  World& world_;
  const NodeSpec& spec_;
  std::function<void(Count, Count)> on_arrival_;
  std::deque<GpuLinks> gpus_;
  std::vector<Arrival> arrivals_;  ///< One for each pair.
};

}  // namespace wiretwin::sim
