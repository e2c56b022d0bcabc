// A program's loop on a thread: find work, spend time on it, publish the result.
#pragma once

#include "model/machine/platform.h"
#include "sim/core/stratified.h"
#include "sim/core/world.h"
#include "sim/host/cpu.h"

namespace wiretwin::sim {

/// What a loop does next.
struct TaskStep {
  enum class Kind { work, wait, sleep };

  static TaskStep work(Duration cost) { return {Kind::work, cost}; }
  /// Until woken, and `latency` more. A spinning thread waits with none.
  static TaskStep wait(Duration latency = {}) { return {Kind::wait, latency}; }
  /// Deaf to wake-ups for this long; 0 spins.
  static TaskStep sleep(Duration time) {
    return time > Duration{} ? TaskStep{Kind::sleep, time} : wait();
  }

  Kind kind;
  Duration time;
};

class Task : Pinned {
 public:
  Task(const Cpu& cpu, Thread& thread)
      : world_(cpu.world()), cpu_(cpu.spec()), thread_(thread), jitter_(world_) {}
  virtual ~Task() = default;

  /// Tells the loop that there may be work.
  void wake() {
    if (is_parked_) {
      unpark();
    }
  }
  Callback waker() { return Callback::to<&Task::wake>(this); }

  /// Whether it has no event pending.
  bool is_parked() const { return is_parked_; }

  void gauge_sleep(Gauge& gauge) { sleep_gauge_ = &gauge; }

 protected:
  /// Claims some work, or says how to idle.
  virtual TaskStep begin() = 0;
  /// The work that `begin` claimed is done.
  virtual void end() = 0;

  World& world() const { return world_; }
  /// When the latest work ran.
  Span work_span() const { return work_span_; }

 private:
  void unpark();
  void next();
  void on_work_done();

  World& world_;
  const CpuSpec& cpu_;
  Thread& thread_;
  Stratified jitter_;
  Gauge* sleep_gauge_ = nullptr;
  Span work_span_;
  TaskStep last_ = TaskStep::wait();
  bool is_parked_ = true;
};

/// A task made of two member functions, for a class that runs more than one.
template <auto Begin, auto Finish>
class Loop final : public Task {
  template <class T>
  static T owner_of(TaskStep (T::*)());
  using Owner = decltype(owner_of(Begin));

 public:
  Loop(Owner& owner, const Cpu& cpu, Thread& thread) : Task(cpu, thread), owner_(owner) {}

 private:
  // NOLINTBEGIN(portability-template-virtual-member-function): both are valid for every owner.
  TaskStep begin() override { return (owner_.*Begin)(); }
  void end() override { (owner_.*Finish)(); }
  // NOLINTEND(portability-template-virtual-member-function)

  Owner& owner_;
};

}  // namespace wiretwin::sim
