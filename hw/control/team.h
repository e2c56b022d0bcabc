// The workers of one cell, which stand or fall together.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hw/control/interruption.h"
#include "hw/control/worker_process.h"

namespace wiretwin::hw {

/// No worker outlives it.
class Team {
 public:
  Team(Duration timeout, const Interruption& interruption);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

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
  std::string roll_call(std::size_t first);

 private:
  struct Member {
    std::string name;
    std::unique_ptr<WorkerProcess> process;
    std::optional<Message> answer;
  };

  Message await_any(std::size_t worker, std::string_view stage);
  void listen(Member& member);
  [[noreturn]] void fail_for_version(std::size_t worker) const;

  const Interruption& interruption_;
  Duration timeout_;
  std::chrono::steady_clock::time_point deadline_;
  std::vector<Member> members_;
};

}  // namespace wiretwin::hw
