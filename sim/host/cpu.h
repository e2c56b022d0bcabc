// A machine's cores, the threads on them, and the memory that their copies share.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "model/machine/platform.h"
#include "model/scenario/cell.h"
#include "sim/core/inputs.h"
#include "sim/core/world.h"

namespace wiretwin::sim {

enum class IdleBehaviour {
  spins,        ///< Polls, and so takes its share of a core even when idle.
  works,        ///< Blocks when idle, but is often busy.
  mostly_idle,  ///< Blocks, and is mostly idle.
};

struct Role {
  Stage stage;
  IdleBehaviour behaviour;
};

struct Core {
  Count cluster = 0;
  bool is_fast = false;
  Count threads = 0;
  Count pinned_threads = 0;
  Count demand = 0;  ///< What the kernel's load balancer would see.
  bool has_spinner = false;
  Server server;
};

/// Blocking threads on one core take turns, job by job. Beside a spinner, each gets an equal share.
class Thread : Pinned {
 public:
  Thread(World& world, Core& core, Role role, double speed);

  const Core& core() const { return core_; }
  const Gauge& gauge() const { return gauge_; }

  /// How long work that costs `cost` on the reference core takes here.
  Duration time_for(Duration cost) const {
    return scaled(cost,
                  core_.has_spinner ? slowness_ * static_cast<double>(core_.threads) : slowness_);
  }

  Span run(Duration cost) {
    const Span span = server().book(world_.now(), time_for(cost));
    gauge_.add(span);
    return span;
  }

  /// Works on each packet as it comes, for a time that `time_for` gave.
  void pass(Train& train, Duration each) { gauge_.add(server().pass(train, each)); }

  /// The share of a core that it takes, given the share of time that its gauge read.
  double cpu_use(double load) const;

 private:
  Server& server() { return core_.has_spinner ? own_share_ : core_.server; }

  World& world_;
  Core& core_;
  Gauge& gauge_;
  IdleBehaviour behaviour_;
  double slowness_;
  Server own_share_;
};

class Cpu : Pinned {
 public:
  Cpu(World& world, const CpuSpec& spec, Count interrupt_cores);

  World& world() const { return world_; }
  const CpuSpec& spec() const { return spec_; }
  const std::deque<Thread>& threads() const { return threads_; }
  bool has_pinned_slow_core() const;
  bool has_crossed_clusters() const { return has_crossed_clusters_; }

  /// A thread for each role, on the fastest free cores that the placement allows.
  std::vector<Thread*> pin(std::span<const Role> roles, Placement placement);
  /// The same by the `placement` of these settings, which a lone thread has no use for.
  std::vector<Thread*> pin(std::span<const Role> roles, Inputs& inputs) {
    return pin(roles, roles.size() > 1 ? inputs[&Cell::placement] : Placement::split);
  }
  Thread& pin(Role role) { return *pin(std::span(&role, 1), Placement::split).front(); }

  /// A thread that the kernel moves about, so it runs at the cores' mean speed. Pin the others
  /// first.
  Thread& add_unpinned(Role role);

  /// The kernel's receive work for one more connection.
  Thread& add_softirq();

  /// What sharing `lines` cache lines with a core of `cluster` costs the thread.
  Duration sharing_cost(const Thread& thread, Count cluster, double lines);

  /// The cost of a copy that runs at `idle_rate` on an idle machine, given what all cores have
  /// copied lately.
  Duration copy_cost(Bytes size, Rate idle_rate);

 private:
  template <class Rank>
  Core& best_core(Rank rank);
  Count roomiest_cluster(Count threads) const;
  Thread& add_pinned(Core& core, Role role);

  World& world_;
  const CpuSpec& spec_;
  Count interrupt_cores_;
  std::vector<Core> cores_;
  std::deque<Thread> threads_;
  std::vector<Thread*> softirqs_;
  Count connections_ = 0;
  bool has_crossed_clusters_ = false;
  Rate copy_traffic_;
  Instant last_copy_;
};

}  // namespace wiretwin::sim
