#include "hw/control/jobs/placement.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "hw/host/sysfs.h"
#include "hw/protocol/threads.h"
#include "model/base/error.h"

namespace wiretwin::hw {
namespace {

using Cores = std::vector<HostCore>;

Cores candidates(const Endpoint& endpoint, const Machine& machine) {
  if (endpoint.cores.empty() && !endpoint.is_remote()) {
    return best_cores(machine);
  }
  Cores cores;
  if (endpoint.is_remote()) {
    if (endpoint.cores.empty()) {
      throw SettingError("placement",
                         "another host's cores are not known here; name its `cores` in the "
                         "endpoints, or use unpinned");
    }
    std::ranges::transform(endpoint.cores, std::back_inserter(cores),
                           [](int id) { return HostCore{id}; });
    return cores;
  }
  for (const int id : endpoint.cores) {
    const auto found = std::ranges::find(machine.cores, id, &HostCore::id);
    if (found == machine.cores.end()) {
      throw HostError(fmt::format("the endpoints name core {}, which this machine lacks", id));
    }
    cores.push_back(*found);
  }
  return cores;
}

class CorePicker {
 public:
  explicit CorePicker(Placement placement) : placement_(placement) {}

  /// Cores for a sender and its receiver. The best pair is the one whose worse core ranks highest.
  std::pair<int, int> pick_pair(const Cores& for_sender, const Cores& for_receiver) {
    for (std::size_t reach = 1; reach <= std::max(for_sender.size(), for_receiver.size());
         ++reach) {
      for (const HostCore& sender :
           std::span(for_sender).first(std::min(reach, for_sender.size()))) {
        for (const HostCore& receiver :
             std::span(for_receiver).first(std::min(reach, for_receiver.size()))) {
          if (!taken_.contains(sender.id) && !taken_.contains(receiver.id) &&
              suit(sender, receiver)) {
            taken_.insert({sender.id, receiver.id});
            return {sender.id, receiver.id};
          }
        }
      }
    }
    throw too_few();
  }

  int pick_one(const Cores& cores) {
    const auto free =
        std::ranges::find_if(cores, [&](auto& core) { return !taken_.contains(core.id); });
    if (free == cores.end()) {
      throw too_few();
    }
    taken_.insert(free->id);
    return free->id;
  }

 private:
  bool suit(const HostCore& sender, const HostCore& receiver) const {
    if (placement_ == Placement::shared) {
      return sender.id == receiver.id;
    }
    return sender.id != receiver.id &&
           (sender.cluster == receiver.cluster) == (placement_ == Placement::split);
  }

  SettingError too_few() const {
    const std::map<Placement, std::string_view> needs{
        {Placement::split, "a core for each thread, with each pair's in one cluster"},
        {Placement::shared, "a core for each pair, which both ends may use"},
        {Placement::cross_cluster, "a core for each thread, with each pair's in two clusters"}};
    return {"placement",
            fmt::format("there are too few cores: this needs {}. Use unpinned, or fewer threads",
                        needs.at(placement_))};
  }

  Placement placement_;
  std::set<int> taken_;
};

}  // namespace

void assign_cores(Job& near, Job& far, const Endpoints& endpoints, const Machine& machine) {
  const Cell& cell = near.cell;
  if (cell.placement == Placement::unpinned) {
    return;
  }
  if (!is_socket(cell.transport) && cell.placement != Placement::split) {
    throw SettingError(
        "placement",
        fmt::format("each {} queue has a single thread here, with none to share a core "
                    "or a cluster with; use split or unpinned",
                    name_of(cell.transport)));
  }
  const bool are_apart = endpoints.are_two_hosts() && endpoints.is_any_remote();
  if (are_apart && cell.placement != Placement::split) {
    throw SettingError("placement", "two machines share no core or cluster; use split or unpinned");
  }
  CorePicker near_picker(cell.placement);
  CorePicker far_picker(cell.placement);
  const auto picker = [&](const Job& job) -> CorePicker& {
    return are_apart && !job.is_near ? far_picker : near_picker;
  };
  const auto place = [&](Job& from, const Cores& from_cores, Job& to, const Cores& to_cores) {
    for (Count i = 0; i < thread_counts(cell, from.is_near).senders; ++i) {
      if (is_socket(cell.transport) && !are_apart) {
        const auto [sender, receiver] = picker(from).pick_pair(from_cores, to_cores);
        from.sender_cores.push_back(sender);
        to.receiver_cores.push_back(receiver);
      } else {
        from.sender_cores.push_back(picker(from).pick_one(from_cores));
      }
    }
    while (std::ssize(to.receiver_cores) < thread_counts(cell, to.is_near).receivers) {
      to.receiver_cores.push_back(picker(to).pick_one(to_cores));
    }
  };
  const Cores near_cores = candidates(endpoints.near, machine);
  const Cores far_cores = candidates(endpoints.far, machine);
  place(near, near_cores, far, far_cores);
  if (!takes_turns(cell)) {
    place(far, far_cores, near, near_cores);
  }
}

std::string word_on_slow_cores(const Job& near, const Job& far, const Endpoints& endpoints,
                               const Machine& machine) {
  std::set<int> slow;
  for (const Job* job : {&near, &far}) {
    for (const std::vector<int>* cores : {&job->sender_cores, &job->receiver_cores}) {
      std::ranges::copy_if(*cores, std::inserter(slow, slow.end()), [&](int core) {
        return !(job->is_near ? endpoints.near : endpoints.far).is_remote() &&
               !is_fast(machine, core);
      });
    }
  }
  return slow.empty() ? "" : "threads ran on the slow cores " + core_list(slow);
}

}  // namespace wiretwin::hw
