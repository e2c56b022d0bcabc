#include "hw/control/pair_run.h"

#include <unistd.h>

#include <csignal>

#include "hw/control/process/launcher.h"
#include "model/base/error.h"

namespace wiretwin::hw {

Reports supervise_in_round(const PairRun& pair, const Jobs& jobs, Duration timeout,
                           const Interruption& interruption) {
  try {
    const Endpoint& near = pair.ends.near;
    const Endpoint& far = pair.ends.far;
    const Cell& cell = jobs.near.cell;
    // Waiting for a pair that hangs must not make this one late too.
    const Duration patience = (timeout - jobs.near.warm_up - cell.duration) / 2;
    return supervise(
        {worker_command(near, jobs.near), worker_command(far, jobs.far), near.name, far.name}, jobs,
        timeout, interruption, [&] { pair.wait_for_others(patience); });
  } catch (const HostError& error) {
    throw RunFailure(Status::failed, error.what());
  } catch (const Interrupted& interrupted) {
    kill(getpid(), interrupted.signal());  // Reading it took it from the other threads.
    throw;
  }
}

}  // namespace wiretwin::hw
