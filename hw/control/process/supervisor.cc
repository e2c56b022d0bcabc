#include "hw/control/process/supervisor.h"

#include "hw/control/process/worker_group.h"

namespace wiretwin::hw {

Reports supervise(const WorkerCommands& commands, const Jobs& jobs, Duration timeout,
                  const Interruption& interruption, const std::function<void()>& on_connected) {
  constexpr std::size_t kFar = 0;
  constexpr std::size_t kNear = 1;
  WorkerGroup workers(timeout, interruption);
  workers.start(commands.far_name, commands.far);
  workers.start(commands.near_name, commands.near);
  workers.say(kFar, jobs.far);
  const auto far_address = workers.await<Address>(kFar, "opening its devices");
  workers.say(kNear, jobs.near);
  workers.say(kFar, workers.await<Address>(kNear, "opening its devices"));
  workers.say(kNear, far_address);
  const auto await_both = [&](std::string_view stage) {
    workers.await<Ready>(kFar, stage);
    workers.await<Ready>(kNear, stage);
  };
  await_both("connecting");
  on_connected();
  workers.say_go();
  await_both("running");
  workers.say_go();
  return {workers.await<StreamReport>(kNear, "draining"),
          workers.await<StreamReport>(kFar, "draining")};
}

}  // namespace wiretwin::hw
