#include "hw/control/supervisor.h"

#include "hw/control/team.h"

namespace wiretwin::hw {

Reports supervise(const Commands& commands, const Jobs& jobs, Duration timeout,
                  const Interruption& interruption, const std::function<void()>& on_connected) {
  constexpr std::size_t kFar = 0;
  constexpr std::size_t kNear = 1;
  Team team(timeout, interruption);
  team.start(commands.far_name, commands.far);
  team.start(commands.near_name, commands.near);
  team.say(kFar, jobs.far);
  const auto far_address = team.await<Address>(kFar, "opening its devices");
  team.say(kNear, jobs.near);
  team.say(kFar, team.await<Address>(kNear, "opening its devices"));
  team.say(kNear, far_address);
  const auto await_both = [&](std::string_view stage) {
    team.await<Ready>(kFar, stage);
    team.await<Ready>(kNear, stage);
  };
  await_both("connecting");
  on_connected();
  team.say_go();
  await_both("running");
  team.say_go();
  return {team.await<Report>(kNear, "draining"), team.await<Report>(kFar, "draining")};
}

}  // namespace wiretwin::hw
