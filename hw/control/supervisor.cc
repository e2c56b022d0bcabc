#include "hw/control/supervisor.h"

#include <fmt/format.h>
#include <poll.h>

#include <array>
#include <optional>
#include <thread>

#include "hw/control/worker_process.h"
#include "model/error.h"

namespace wiretwin::hw {
namespace {

using Clock = std::chrono::steady_clock;

/// One end's fault may be only the echo of the other's death, which takes a moment to show.
constexpr std::chrono::milliseconds kEcho(50);

struct End {
  std::string_view name;
  WorkerProcess process;
  std::optional<Message> answer;
};

class Supervisor {
 public:
  Supervisor(const Commands& commands, Duration timeout, const Interruption& interruption)
      : interruption_(interruption),
        timeout_(timeout),
        deadline_(Clock::now() + duration_cast<Clock::duration>(timeout)),
        far_{"far", WorkerProcess(commands.far)},
        near_{"near", WorkerProcess(commands.near)} {}

  Reports run(const Jobs& jobs) {
    far_.process.say(jobs.far);
    const auto far_address = await<Address>(far_, "opening its devices");
    near_.process.say(jobs.near);
    far_.process.say(await<Address>(near_, "opening its devices"));
    near_.process.say(far_address);
    for (const std::string_view stage : {"connecting", "running"}) {
      await<Ready>(far_, stage);
      await<Ready>(near_, stage);
      const Go go{std::chrono::nanoseconds(Clock::now().time_since_epoch()).count()};
      far_.process.say(go);
      near_.process.say(go);
    }
    return {await<Report>(near_, "draining"), await<Report>(far_, "draining")};
  }

 private:
  /// Watches both ends meanwhile.
  template <class T>
  T await(End& end, std::string_view stage) {
    while (!end.answer) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Clock::now());
      if (left.count() <= 0) {
        throw RunFailure(Status::timeout, fmt::format("after {:g} s the {} end was still {}",
                                                      to_seconds(timeout_), end.name, stage));
      }
      std::array<pollfd, 5> watched{{{interruption_.descriptor(), POLLIN},
                                     {near_.process.channel(), POLLIN},
                                     {near_.process.errors(), POLLIN},
                                     {far_.process.channel(), POLLIN},
                                     {far_.process.errors(), POLLIN}}};
      poll(watched.data(), watched.size(), static_cast<int>(std::min<Count>(left.count(), 1000)));
      interruption_.check();
      listen(near_, far_);
      listen(far_, near_);
    }
    const Message answer = std::move(*end.answer);
    end.answer.reset();
    if (!std::holds_alternative<T>(answer)) {
      throw RunFailure(Status::failed,
                       fmt::format("the {} worker is of another version", end.name));
    }
    return std::get<T>(answer);
  }

  static void listen(End& end, End& other) {
    std::optional<Message> message = end.process.listen();
    if (!message) {
      return;
    }
    const auto* const fault = std::get_if<Fault>(&*message);
    if (fault == nullptr) {
      end.answer = std::move(message);
      return;
    }
    std::string cause = fmt::format("{} end: {}", end.name, fault->cause);
    if (fault->host_lacks) {
      throw HostError(cause);
    }
    std::this_thread::sleep_for(kEcho);
    if (const auto echo = other.process.listen(); echo && std::holds_alternative<Fault>(*echo)) {
      cause += fmt::format("; {} end: {}", other.name, std::get<Fault>(*echo).cause);
    }
    throw RunFailure(Status::failed, cause);
  }

  const Interruption& interruption_;
  Duration timeout_;
  Clock::time_point deadline_;
  End far_;
  End near_;
};

}  // namespace

Reports supervise(const Commands& commands, const Jobs& jobs, Duration timeout,
                  const Interruption& interruption) {
  return Supervisor(commands, timeout, interruption).run(jobs);
}

}  // namespace wiretwin::hw
