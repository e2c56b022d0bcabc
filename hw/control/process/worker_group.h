// The workers of one cell, which stand or fall together.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hw/control/process/interruption.h"
#include "hw/control/process/worker_process.h"

namespace wiretwin::hw {

/// No worker outlives it.
class WorkerGroup {
 public:
  WorkerGroup(Duration timeout, const Interruption& interruption);
  WorkerGroup(const WorkerGroup&) = delete;
  WorkerGroup& operator=(const WorkerGroup&) = delete;
  ~WorkerGroup();

  /// Workers are numbered from 0. `name` is such as `far end` or `rank 2`. Throws HostError.
  void start(std::string name, const std::vector<std::string>& command);

  void say(std::size_t worker, const Message& message) { members_[worker].process->say(message); }
  void say_go();

  /// Watches all workers meanwhile. Throws RunFailure, HostError or Interrupted.
  template <class T>
  T await(std::size_t worker, std::string_view stage) {
    Message answer = await_any(worker, stage);
    if (!std::holds_alternative<T>(answer)) {
      fail_for_version(worker);
    }
    return std::get<T>(std::move(answer));
  }

  /// After a time-out, prompts those from `first` on that owe an answer to say what they are doing.
  std::string ask_what_is_awaited(std::size_t first);

 private:
  struct Worker {
    std::string name;
    std::unique_ptr<WorkerProcess> process;
    std::optional<Message> answer;
  };

  Message await_any(std::size_t worker, std::string_view stage);
  void listen(Worker& member);
  [[noreturn]] void fail_for_version(std::size_t worker) const;

  const Interruption& interruption_;
  Duration timeout_;
  std::chrono::steady_clock::time_point deadline_;
  std::vector<Worker> members_;
};

}  // namespace wiretwin::hw
