#include "hw/control/process/worker_group.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>

#include <algorithm>
#include <thread>

#include "hw/control/process/supervisor.h"
#include "model/base/error.h"

namespace wiretwin::hw {
namespace {

using Clock = std::chrono::steady_clock;

/// One worker's fault may be only the echo of another's death, which takes a moment to show.
constexpr std::chrono::milliseconds kEcho(50);
/// A waiting worker looks at its input ten times a second.
constexpr std::chrono::milliseconds kRollCall(1000);
constexpr std::size_t kMostCauses = 4;

/// Those of workers that are dead or silent go first, for they explain the others.
class Causes {
 public:
  void add(std::string cause, bool is_root) {
    causes_.insert(is_root ? causes_.begin() + roots_++ : causes_.end(), std::move(cause));
  }

  std::string text() const {
    const std::size_t shown = std::min(causes_.size(), kMostCauses);
    return fmt::format(
        "{}{}", fmt::join(std::span(causes_).first(shown), "; "),
        shown < causes_.size() ? fmt::format("; and {} more", causes_.size() - shown) : "");
  }

 private:
  std::vector<std::string> causes_;
  std::ptrdiff_t roots_ = 0;
};

}  // namespace

WorkerGroup::WorkerGroup(Duration timeout, const Interruption& interruption)
    : interruption_(interruption),
      timeout_(timeout),
      deadline_(Clock::now() + duration_cast<Clock::duration>(timeout)) {}

WorkerGroup::~WorkerGroup() {
  for (const Worker& member : members_) {
    member.process->dismiss();
  }
}

void WorkerGroup::start(std::string name, const std::vector<std::string>& command) {
  members_.push_back({std::move(name), std::make_unique<WorkerProcess>(command)});
}

void WorkerGroup::say_go() {
  const Go go{std::chrono::nanoseconds(Clock::now().time_since_epoch()).count()};
  for (const Worker& member : members_) {
    member.process->say(go);
  }
}

Message WorkerGroup::await_any(std::size_t worker, std::string_view stage) {
  Worker& awaited = members_[worker];
  while (!awaited.answer) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Clock::now());
    if (left.count() <= 0) {
      throw RunFailure(Status::timeout, fmt::format("{}: still {} after {:g} s", awaited.name,
                                                    stage, to_seconds(timeout_)));
    }
    std::vector<pollfd> watched{{interruption_.descriptor(), POLLIN}};
    for (const Worker& member : members_) {
      watched.push_back({member.process->channel(), POLLIN});
      watched.push_back({member.process->errors(), POLLIN});
    }
    poll(watched.data(), watched.size(), static_cast<int>(std::min<Count>(left.count(), 1000)));
    interruption_.check();
    for (Worker& member : members_) {
      listen(member);
    }
  }
  Message answer = std::move(*awaited.answer);
  awaited.answer.reset();
  return answer;
}

void WorkerGroup::listen(Worker& member) {
  std::optional<Message> message = member.process->listen();
  if (!message) {
    return;
  }
  const auto* const fault = std::get_if<Failure>(&*message);
  if (fault == nullptr) {
    member.answer = std::move(message);
    return;
  }
  const std::string cause = fmt::format("{}: {}", member.name, fault->cause);
  if (fault->host_lacks) {
    throw HostError(cause);
  }
  Causes causes;
  causes.add(cause, member.process->has_ended());
  std::this_thread::sleep_for(kEcho);
  for (const Worker& other : members_) {
    const auto echo = &other == &member ? std::nullopt : other.process->listen();
    if (echo && std::holds_alternative<Failure>(*echo)) {
      causes.add(fmt::format("{}: {}", other.name, std::get<Failure>(*echo).cause),
                 other.process->has_ended());
    }
  }
  throw RunFailure(Status::failed, causes.text());
}

std::string WorkerGroup::ask_what_is_awaited(std::size_t first) {
  say_go();
  std::this_thread::sleep_for(kRollCall);
  Causes causes;
  for (const Worker& member : std::span(members_).subspan(first)) {
    const std::optional<Message> answer = member.answer ? member.answer : member.process->listen();
    if (!answer) {
      causes.add(member.name + " did not answer", true);
    } else if (const auto* const fault = std::get_if<Failure>(&*answer)) {
      causes.add(fmt::format("{}: {}", member.name, fault->cause), member.process->has_ended());
    }
  }
  return fmt::format("not done after {:g} s; {}", to_seconds(timeout_), causes.text());
}

void WorkerGroup::fail_for_version(std::size_t worker) const {
  throw RunFailure(Status::failed, members_[worker].name + ": the worker is of another version");
}

}  // namespace wiretwin::hw
