#include "hw/worker/affinity.h"

#include <sched.h>

#include "hw/host/machine.h"
#include "hw/host/posix.h"
#include "hw/host/resources.h"

namespace wiretwin::hw {

void pin_to(int core) {
  cpu_set_t cores{};
  CPU_SET(static_cast<std::size_t>(core), &cores);
  checked(sched_setaffinity(0, sizeof cores, &cores), "pinning a thread to its core");
}

RankAddresses addresses_of(const RankPlan& plan, Mesh& mesh) {
  // Unlike a host's name, it is the same in all namespaces and containers.
  RankAddresses own{
      .machine = read_value<std::string>("/proc/sys/kernel/random/boot_id").value_or(""),
      .free_memory = available_memory()};
  for (const MeshRoute& route : plan.routes) {
    own.routes.push_back({route.peer, route.channel, route.sends, mesh.address(own.routes.size())});
  }
  return own;
}

Affinity pin_rank(const Job& job, const RankAddresses& peers) {
  if (!job.sender_cores.empty()) {
    pin_to(job.sender_cores.front());
    return {.has_core = true, .is_pinned = true};
  }
  const std::vector<HostCore> cores = best_cores(read_machine());
  const bool has_core = peers.local_ranks <= std::ssize(cores);
  const bool is_pinned = has_core && job.cell.placement != Placement::unpinned;
  if (is_pinned) {
    pin_to(cores.at(static_cast<std::size_t>(peers.local_rank)).id);
  }
  return {has_core, is_pinned};
}

}  // namespace wiretwin::hw
