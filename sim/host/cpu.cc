#include "sim/host/cpu.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace wiretwin::sim {
namespace {

/// How far back the memory's load is averaged: longer than any one copy, shorter than a run.
constexpr Duration kCopyMemory = std::chrono::milliseconds(1);

}  // namespace

Thread::Thread(World& world, Core& core, Role role, double speed)
    : world_(world),
      core_(core),
      gauge_(world.add_gauge(role.stage)),
      behaviour_(role.behaviour),
      slowness_(1 / speed),
      entered_at_(world.now()) {
  count_on_core(1);
}

void Thread::count_on_core(Count change) {
  core_.threads += change;
  core_.demand += change * (behaviour_ == IdleBehaviour::mostly_idle ? 1 : 4);
  core_.spinners += behaviour_ == IdleBehaviour::spins ? change : 0;
}

void Thread::leave() {
  count_on_core(-1);
  core_.spare.push_back(this);
  stalls_ = {};
  earlier_lives_ += world_.now() - std::exchange(entered_at_, Instant::max());
}

bool Thread::reenter(Role role, double speed) {
  if (role.stage != gauge_.stage() || role.behaviour != behaviour_ || 1 / speed != slowness_) {
    return false;
  }
  count_on_core(1);
  entered_at_ = world_.now();
  return true;
}

Instant Thread::wait_out_stall(Instant time) {
  const Instant end{stalls_.end_after(time.time_since_epoch())};
  stall_gauge_->extend({time, end});
  return end;
}

bool Thread::may_stall(const Train& train, Duration each) {
  if (!stalls_.happens()) {
    return false;
  }
  const Duration begin = std::max(train.first(), server().free_at()).time_since_epoch();
  const Duration end = std::max(train.last().time_since_epoch(), begin) + each * train.size();
  return stalls_.end_after(begin) > begin || end / stalls_.period > begin / stalls_.period;
}

Span Thread::run_between_stalls(Instant ready, Duration work) {
  const Instant begin = wait_out_stall(std::max(ready, server().free_at()));
  const Duration beyond = work - (stalls_.period - begin.time_since_epoch() % stalls_.period);
  const Count stalls =
      beyond > Duration{} ? ceil_div(beyond.count(), (stalls_.period - stalls_.length).count()) : 0;
  const Span span = server().book(begin, work + stalls_.length * stalls);
  stall_gauge_->extend({begin, span.end - work});
  gauge_.add({span.end - work, span.end});
  return span;
}

double Thread::cpu_use(double load) const {
  const double share = core_.has_spinner() ? 1 / static_cast<double>(core_.threads) : 1;
  if (behaviour_ != IdleBehaviour::spins) {
    return share * load;
  }
  const Instant now = world_.now();
  const Duration lived = earlier_lives_ + (now - std::min(entered_at_, now));
  return now > Instant{} ? share * ratio(lived, now.time_since_epoch()) : share;
}

void ThreadGroup::release() {
  for (Thread* const thread : std::exchange(threads_, {})) {
    thread->leave();
  }
}

Cpu::Cpu(World& world, const CpuSpec& spec, Count interrupt_cores)
    : world_(world), spec_(spec), interrupt_cores_(interrupt_cores) {
  for (Count cluster = 0; cluster < spec.clusters; ++cluster) {
    for (Count i = 0; i < spec.fast_cores + spec.slow_cores; ++i) {
      cores_.push_back({.cluster = cluster, .is_fast = i < spec.fast_cores});
    }
  }
}

bool Cpu::has_pinned_slow_core() const {
  return std::ranges::any_of(cores_,
                             [](auto& core) { return !core.is_fast && core.pinned_threads > 0; });
}

template <class Rank>
Core& Cpu::best_core(Rank rank) {
  return *std::ranges::min_element(cores_, {}, rank);
}

/// The first with enough free fast cores, or else the one with the most free cores.
Count Cpu::roomiest_cluster(Count threads) const {
  Count best = 0;
  Count most_free = -1;
  for (Count cluster = 0; cluster < spec_.clusters; ++cluster) {
    const auto is_free = [&](auto& core) { return core.cluster == cluster && core.threads == 0; };
    if (std::ranges::count_if(cores_, [&](auto& core) { return is_free(core) && core.is_fast; }) >=
        threads) {
      return cluster;
    }
    if (const Count free = std::ranges::count_if(cores_, is_free); free > most_free) {
      most_free = free;
      best = cluster;
    }
  }
  return best;
}

Thread& Cpu::add_pinned(Core& core, Role role) {
  ++core.pinned_threads;
  return add_thread(core, role, core.is_fast ? spec_.fast_speed : spec_.slow_speed);
}

Thread& Cpu::add_thread(Core& core, Role role, double speed) {
  for (Thread*& spare : core.spare) {
    if (spare->reenter(role, speed)) {
      Thread& thread = *std::exchange(spare, core.spare.back());
      core.spare.pop_back();
      return thread;
    }
  }
  return threads_.emplace_back(world_, core, role, speed);
}

std::vector<Thread*> Cpu::pin(std::span<const Role> roles, Placement placement) {
  // The scheduler knows nothing of which threads talk, so `unpinned` is taken at its worst.
  const bool apart = placement == Placement::cross_cluster || placement == Placement::unpinned;
  const Count home = roomiest_cluster(placement == Placement::split ? std::ssize(roles) : 1);
  std::vector<Thread*> threads;
  Core* core = nullptr;
  for (const Role role : roles) {
    const bool away = apart && !threads.empty();
    if (core == nullptr || placement != Placement::shared) {
      core = &best_core([&](const Core& each) {
        return std::tuple(each.demand, (each.cluster == home) == away, !each.is_fast);
      });
    }
    threads.push_back(&add_pinned(*core, role));
  }
  return threads;
}

Thread& Cpu::add_unpinned(Role role) {
  const auto fast = static_cast<double>(spec_.fast_cores);
  const auto slow = static_cast<double>(spec_.slow_cores);
  const double speed = (fast * spec_.fast_speed + slow * spec_.slow_speed) / (fast + slow);
  return add_thread(best_core([](auto& core) { return core.demand; }), role, speed);
}

Thread& Cpu::add_softirq() {
  if (std::ssize(softirqs_) < interrupt_cores_) {
    softirqs_.push_back(&add_unpinned({Stage::rx_softirq, IdleBehaviour::mostly_idle}));
  }
  return *softirqs_[static_cast<std::size_t>(connections_++ % interrupt_cores_)];
}

Duration Cpu::sharing_cost(const Thread& thread, Count cluster, double lines) {
  if (thread.core().cluster == cluster) {
    return {};
  }
  has_crossed_clusters_ = true;
  return scaled(spec_.cluster_crossing, lines);
}

Duration Cpu::copy_cost(Bytes size, Rate idle_rate) {
  const Duration span = kCopyMemory + (world_.now() - last_copy_);
  copy_traffic_ = copy_traffic_ * ratio(kCopyMemory, span) + Rate::of(size, span);
  last_copy_ = world_.now();
  return (idle_rate / (1 + copy_traffic_ / spec_.copy_contention)).time_for(size);
}

}  // namespace wiretwin::sim
