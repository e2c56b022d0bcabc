#include "hw/control/supervisor.h"

#include "hw/control/team.h"

namespace wiretwin::hw {

Reports supervise(const Commands& commands, const Jobs& jobs, Duration timeout,
                  const Interruption& interruption) {
  constexpr std::size_t kFar = 0;
  constexpr std::size_t kNear = 1;
  Team team(timeout, interruption);
  team.start("far end", commands.far);
  team.start("near end", commands.near);
  team.say(kFar, jobs.far);
  const auto far_address = team.await<Address>(kFar, "opening its devices");
  team.say(kNear, jobs.near);
  team.say(kFar, team.await<Address>(kNear, "opening its devices"));
  team.say(kNear, far_address);
  for (const std::string_view stage : {"connecting", "running"}) {
    team.await<Ready>(kFar, stage);
    team.await<Ready>(kNear, stage);
    team.say_go();
  }
  return {team.await<Report>(kNear, "draining"), team.await<Report>(kFar, "draining")};
}

}  // namespace wiretwin::hw
