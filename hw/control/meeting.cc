#include "hw/control/meeting.h"

#include "hw/control/launcher.h"
#include "hw/control/team.h"
#include "model/error.h"

namespace wiretwin::hw {
namespace {

constexpr std::size_t kReceiver = 0;
constexpr std::size_t kSender = 1;

void await_both(Team& team, std::string_view stage) {
  team.await<Ready>(kReceiver, stage);
  team.await<Ready>(kSender, stage);
}

Reports lead(Team& team, const Meeting& meeting, const Jobs& jobs, Duration spare) {
  for (const Endpoint* end : {&meeting.ends.far, &meeting.ends.near}) {
    team.start(end->name, worker_command(*end, jobs.near.cell.transport));
  }
  team.say(kReceiver, jobs.far);
  const auto listening = team.await<Address>(kReceiver, "starting");
  team.say(kSender, jobs.near);
  team.say(kReceiver, team.await<Address>(kSender, "starting"));
  team.say(kSender, listening);
  await_both(team, "connecting");
  // Waiting for a pair that hangs must not make this one late too.
  meeting.wait_for_others(spare / 2);
  team.say_go();
  await_both(team, "running");
  team.say_go();
  return {team.await<Report>(kSender, "draining"), team.await<Report>(kReceiver, "draining")};
}

}  // namespace

Reports supervise_in_round(const Meeting& meeting, const Jobs& jobs, Duration timeout,
                           const Interruption& interruption) {
  try {
    Team team(timeout, interruption);
    return lead(team, meeting, jobs, timeout - jobs.near.warm_up - jobs.near.cell.duration);
  } catch (const HostError& error) {
    throw RunFailure(Status::failed, error.what());
  } catch (const Interrupted& interrupted) {
    kill(getpid(), interrupted.signal());  // Reading it took it from the other threads.
    throw;
  }
}

}  // namespace wiretwin::hw
