// The simulator's clock and event queue.
//
//   scheduler.after(latency, Callback::to<&Wire::on_arrival>(this));
//   scheduler.run_until(Instant{duration});
#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "model/base/units.h"

namespace wiretwin::sim {

/// A function of an object that outlives the call. Allocates nothing.
class Callback {
 public:
  template <auto Method, class Target>
  static Callback to(Target* target) {
    return {target, [](void* object) { std::invoke(Method, *static_cast<Target*>(object)); }};
  }

  void operator()() const { call_(target_); }

 private:
  friend class Scheduler;

  constexpr Callback(void* target, void (*call)(void*)) : target_(target), call_(call) {}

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
  void at(Instant time, Callback callback) {
    if (time < now_) {
      refuse_past();
    }
    const Key key = static_cast<Key>(time.time_since_epoch().count()) << 64 | next_order_++;
    if (std::exchange(is_first_spent_, false)) {
      replace_first(key, callback);
    } else {
      push(key, callback);
    }
  }
  void after(Duration delay, Callback callback) { at(now_ + delay, callback); }

  /// Runs every event up to and including `end`, and leaves the clock there.
  void run_until(Instant end);
  /// The same, but the clock stays at the last event.
  void run_events(Instant end = Instant::max());
  /// No event runs after the present one, until it resumes.
  void stop() { has_stopped_ = true; }
  void resume() { has_stopped_ = false; }
  bool has_stopped() const { return has_stopped_; }
  bool has_events() const { return size_ > 0; }

  /// Called every million events or so.
  void set_heartbeat(std::function<void()> heartbeat) { heartbeat_ = std::move(heartbeat); }

 private:
  /// The time above the order, so that one comparison without a branch decides.
  __extension__ using Key = unsigned __int128;
  struct Event {
    Key key;
    Callback callback;
  };

  /// Follows the last event, so that every event has a sibling.
  static constexpr Event kNever{~Key{0}, {nullptr, nullptr}};

  [[noreturn]] static void refuse_past();
  void push(Key key, Callback callback);
  void replace_first(Key key, Callback callback);

  std::vector<Event> heap_{kNever};
  std::size_t size_ = 0;
  /// Most events add another, which then takes their place for half the work.
  bool is_first_spent_ = false;
  bool has_stopped_ = false;
  Instant now_;
  std::uint64_t next_order_ = 0;
  Count events_run_ = 0;
  std::function<void()> heartbeat_;
};

}  // namespace wiretwin::sim
