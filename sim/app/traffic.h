// Programs that run on a testbed's hosts.
#pragma once

#include "model/base/units.h"
#include "sim/core/scheduler.h"
#include "sim/host/cpu.h"

namespace wiretwin::sim {

class Traffic : Pinned {
 public:
  virtual ~Traffic() = default;

  /// Called once, when all traffic that starts with it has been installed.
  virtual void start() = 0;

  /// Messages offered but neither delivered nor dropped, counted in the queues themselves and not
  /// by a meter. Datagrams in the NICs and the network are not among them.
  virtual Count queued() const = 0;
  /// Whether a receiver that waits also makes the sender wait, rather than lose packets.
  virtual bool pushes_back() const = 0;
  /// Whether nothing of it is under way and no event is pending, so that it may be destroyed.
  virtual bool is_idle() const { return false; }

  ThreadGroup& threads() { return threads_; }

 private:
  ThreadGroup threads_;
};

}  // namespace wiretwin::sim
