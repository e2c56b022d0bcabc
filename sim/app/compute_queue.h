// A receiving thread's buffers and its stream of compute calls. The thread fills one buffer at a
// time and launches a call on it, which holds the buffer until it ends.
//
//   const Count taking = std::min(waiting, queue.room());
//   ... work for queue.cost_of(taking) ...
//   queue.take(taking, born_of_the_last);
#pragma once

#include <vector>

#include "sim/app/compute_call.h"
#include "sim/core/fifo.h"
#include "sim/core/meter.h"
#include "sim/core/timer.h"

namespace wiretwin::sim {

class ComputeQueue : Pinned {
 public:
  /// `on_call_ended` says that one more buffer is free. Its calls count as `meter`'s.
  ComputeQueue(Inputs& inputs, Host& host, Meter& meter, Callback on_call_ended);

  /// Another flow feeds it too.
  void serve(Meter& meter) {
    if (&meter != flows_.back()) {
      flows_.push_back(&meter);
    }
  }
  /// Call it once the transport has placed its own threads.
  void place_thread(ThreadGroup& group);

  /// The messages that would fill the present buffer; 0 while the thread must wait for one. Its
  /// wait lasts until it asks again and gets some.
  Count room();
  /// The thread's work to take that many now: staging them, and any launch.
  Duration cost_of(Count messages);
  /// At most `room()`. The last of them was sent at `born`.
  void take(Count messages, Instant born);

  /// The messages of the buffer that came free last.
  Count freed() const { return freed_; }
  bool is_idle() const { return launched_.empty() && !timer_.has_events(); }

  const ComputeCall& call() const { return call_; }
  /// The longest time in which no call has ended.
  Duration longest_gap() const { return std::max(longest_gap_, world_.now() - last_end_); }

 private:
  struct Launched {
    Count messages = 0;
    Instant born;
  };

  void on_timeout();
  void launch();
  void on_computed();
  void on_synchronised();

  World& world_;
  Cpu& cpu_;
  const WorkloadProfile& profile_;
  std::vector<Meter*> flows_;
  ComputeCall call_;
  Callback on_call_ended_;
  Gauge& wait_gauge_;
  Count batch_;
  Count buffers_;
  Bytes staged_;  ///< What the thread copies of each message.
  bool drains_;
  Duration timeout_;  ///< 0 waits for a full buffer.
  Recurring stalls_;
  Timer timer_;
  bool is_taking_ = false;
  bool is_overdue_ = false;
  Launched filling_;
  Fifo<Launched> launched_;  ///< Those not yet known to have ended.
  Count computed_ = 0;       ///< Of those.
  Count freed_ = 0;
  bool is_open_ = true;
  Instant last_end_;
  Duration longest_gap_{};
};

}  // namespace wiretwin::sim
