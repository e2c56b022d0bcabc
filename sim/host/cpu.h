// A machine's cores, the threads on them, and the memory that their copies share.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "model/machine/platform.h"
#include "model/scenario/cell.h"
#include "model/scenario/timing.h"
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

class Thread;

struct Core {
  bool has_spinner() const { return spinners > 0; }

  Count cluster = 0;
  bool is_fast = false;
  Count threads = 0;
  Count pinned_threads = 0;
  Count demand = 0;  ///< What the kernel's load balancer would see.
  Count spinners = 0;
  Server server;
  std::vector<Thread*> spare;  ///< Those that have left it, for later programs to use.
};

/// Blocking threads on one core take turns, job by job. Beside a spinner, each gets an equal share.
class Thread : Pinned {
 public:
  Thread(World& world, Core& core, Role role, double speed);

  const Core& core() const { return core_; }
  const Gauge& gauge() const { return gauge_; }

  /// Its program has ended, and makes room on the core.
  void leave();
  /// Another program takes it over, if it is of that kind.
  bool reenter(Role role, double speed);

  /// It stands still at those times. The gauge counts how long work waits for that.
  void set_stalls(Recurring stalls, Gauge& gauge) {
    stalls_ = stalls;
    stall_gauge_ = &gauge;
  }
  /// When it can next take up work that is ready at that time.
  Instant resumes_at(Instant time) { return stalls_.happens() ? wait_out_stall(time) : time; }
  /// Whether a stall could interrupt its work on the train.
  bool may_stall(const Train& train, Duration each);

  /// How long work that costs `cost` on the reference core takes here.
  Duration time_for(Duration cost) const {
    return scaled(cost,
                  core_.has_spinner() ? slowness_ * static_cast<double>(core_.threads) : slowness_);
  }

  Span run(Duration cost) {
    if (stalls_.happens()) {
      return run_between_stalls(world_.now(), time_for(cost));
    }
    const Span span = server().book(world_.now(), time_for(cost));
    gauge_.add(span);
    return span;
  }

  /// Works on each packet as it comes, for a time that `time_for` gave. If it `may_stall`, they
  /// must come one by one.
  void pass(Train& train, Duration each) {
    if (stalls_.happens() && train.size() == 1) {
      train.reset(run_between_stalls(train.first(), each).end);
    } else {
      gauge_.add(server().pass(train, each));
    }
  }

  /// The share of a core that it takes, given the share of time that its gauge read.
  double cpu_use(double load) const;

 private:
  Server& server() { return core_.has_spinner() ? own_share_ : core_.server; }
  void count_on_core(Count change);
  Instant wait_out_stall(Instant time);
  Span run_between_stalls(Instant ready, Duration work);

  World& world_;
  Core& core_;
  Gauge& gauge_;
  IdleBehaviour behaviour_;
  double slowness_;
  Server own_share_;
  Recurring stalls_;
  Gauge* stall_gauge_ = nullptr;
  Instant entered_at_;  ///< The latest time; the end of time once it has left.
  Duration earlier_lives_{};
};

/// The threads of a program that may end before the run does.
class ThreadGroup {
 public:
  Thread& hold(Thread& thread) { return *threads_.emplace_back(&thread); }
  std::vector<Thread*> hold(std::vector<Thread*> threads) {
    threads_.insert(threads_.end(), threads.begin(), threads.end());
    return threads;
  }
  void release();

 private:
  std::vector<Thread*> threads_;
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
  Thread& add_thread(Core& core, Role role, double speed);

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
