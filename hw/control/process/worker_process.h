// A running worker, seen from wiretwin.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "hw/host/posix.h"
#include "hw/protocol/messages.h"

namespace wiretwin::hw {

class WorkerProcess {
 public:
  /// Throws HostError if the command cannot be started.
  explicit WorkerProcess(const std::vector<std::string>& command);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  /// Dismisses it, kills it if it lingers, and waits until it is gone.
  ~WorkerProcess();

  /// Closes its input, and starts the time that it has to end in.
  void dismiss();
  bool has_ended() const { return id_ <= 0; }

  void say(const Message& message);

  /// Either is readable when `listen` has something to do.
  int channel() const { return channel_.get(); }
  int errors() const { return errors_.get(); }

  /// Its next message, if a whole one has come. Its death is a Fault.
  std::optional<Message> listen();

 private:
  Failure cause_of_death();

  pid_t id_ = -1;
  Descriptor channel_;
  Descriptor errors_;
  std::string heard_;
  std::string last_errors_;
  std::chrono::steady_clock::time_point deadline_;
  bool has_spoken_ = false;
};

/// Starts a worker and dismisses it. Throws HostError if it lacks a library.
void check_starts(const std::string& worker);

}  // namespace wiretwin::hw
