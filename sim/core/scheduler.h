// The simulator's clock and event queue.
//
//   scheduler.after(latency, Callback::to<&Wire::on_arrival>(this));
//   scheduler.run_until(Instant{duration});
#pragma once

#include <cstdint>
#include <vector>

#include "model/base/units.h"

namespace wiretwin::sim {

/// A member function of an object that outlives the call. Allocates nothing.
class Callback {
 public:
  template <auto Method, class Target>
  static Callback to(Target* target) {
    return {target, [](void* object) { (static_cast<Target*>(object)->*Method)(); }};
  }

  void operator()() const { call_(target_); }

 private:
  Callback(void* target, void (*call)(void*)) : target_(target), call_(call) {}

  void* target_;
  void (*call_)(void*);
};

/// For objects that callbacks point to, which therefore must not move.
class Pinned {
 public:
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;

 protected:
  Pinned() = default;
  ~Pinned() = default;
};

/// Runs events in order of time, and those of one instant in the order they were added.
class Scheduler {
 public:
  Instant now() const { return now_; }
  Count events_run() const { return events_run_; }

  /// Throws std::logic_error for a time in the past.
  void at(Instant time, Callback callback);
  void after(Duration delay, Callback callback) { at(now_ + delay, callback); }

  /// Runs every event up to and including `end`, and leaves the clock there.
  void run_until(Instant end);

 private:
  struct Event {
    bool precedes(const Event& other) const {
      return time != other.time ? time < other.time : order < other.order;
    }

    Instant time;
    std::uint64_t order;
    Callback callback;
  };

  std::vector<Event> heap_;
  Instant now_;
  std::uint64_t next_order_ = 0;
  Count events_run_ = 0;
};

}  // namespace wiretwin::sim
