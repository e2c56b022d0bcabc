// A worker's side of the conversation in hw/protocol/messages.h.
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>

#include <csignal>
#include <cstdio>
#include <iostream>
#include <thread>

#include "hw/collective/rank.h"
#include "hw/host/machine.h"
#include "hw/host/posix.h"
#include "hw/protocol/threads.h"
#include "hw/worker/affinity.h"
#include "hw/worker/engines.h"
#include "hw/worker/freeze_watch.h"
#include "hw/worker/link.h"
#include "hw/worker/traffic_threads.h"
#include "model/base/error.h"

namespace wiretwin::hw {
namespace {

/// For a dismissed worker to put its devices back as they were.
constexpr std::chrono::seconds kGrace(2);

/// wiretwin has closed the worker's input. No fault, so no std::exception.
struct InputClosed {};

template <class T>
T expect() {
  std::string line;
  if (!std::getline(std::cin, line)) {
    throw InputClosed{};
  }
  return std::get<T>(decode(line));
}

bool has_input(int events, int timeout_ms) {
  pollfd input{.fd = STDIN_FILENO, .events = static_cast<short>(events)};
  return poll(&input, 1, timeout_ms) > 0;
}

/// Whatever the worker is doing, it goes when wiretwin does. The signal reaches one that is
/// stopped; the closed input reaches one that a launcher started from afar.
void end_with_supervisor() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::thread([] {
    while (!has_input(0, -1)) {
    }
    std::this_thread::sleep_for(kGrace);
    _exit(0);
  }).detach();
}

class ControlChannel {
 public:
  /// Libraries print to standard output, so it moves out of their reach.
  ControlChannel() : output_(checked(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "dup")) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
  }

  void say(const Message& message) const { dprintf(output_.get(), "%s", encode(message).c_str()); }

  void work_or_report(OpenLink open, OpenMesh open_mesh) {
    try {
      job_ = expect<Job>();
      if (job_.cell.is_collective() && open_mesh != nullptr) {
        work_as_rank(open_mesh);
      } else {
        work(open);
      }
    } catch (const HostError& error) {
      say(Failure{error.what(), true});
    } catch (const std::exception& error) {
      say(Failure{error.what()});
    }
  }

 private:
  void work_as_rank(OpenMesh open) {
    const RankPlan plan = plan_rank(job_);
    mesh_ = open(job_, plan.routes);
    say(addresses_of(plan, *mesh_));
    const auto peers = expect<RankAddresses>();
    const Affinity affinity = pin_rank(job_, peers);
    memory_.resize(plan.values());
    mesh_->connect(peers.routes, memory_);
    Rank rank(plan, *mesh_, memory_,
              {.spins = affinity.has_core, .is_over = [] { return has_input(POLLIN, 0); }});
    say(Ready{});
    expect<Go>();
    FreezeWatch watch;
    RankReport report = rank.measure(job_.warm_up, job_.cell.duration);
    const Duration freeze = watch.longest_freeze();
    report.is_pinned = affinity.is_pinned;
    report.device = mesh_->counts();
    report.facts = mesh_->facts();
    report.facts.longest_freeze = freeze;
    say(report);
  }

  void work(OpenLink open) {
    // Before DPDK changes this thread's affinity.
    const Count missing_cores =
        job_.cell.placement == Placement::unpinned
            ? std::max<Count>(0, busy_threads(job_.cell, job_.is_near) - std::ssize(own_affinity()))
            : 0;
    if (job_.cell.has_workload() && job_.receives()) {
      engine_ = open_engine(job_.cell.workload_device);
    }
    link_ = open(job_, engine_.get());
    say(link_->address());
    link_->connect(expect<Address>());
    if (engine_) {
      for (Receiver* const receiver : link_->receivers()) {
        pipelines_.emplace_back(*engine_, *receiver, job_);
      }
    }
    say(Ready{});
    threads_ = std::make_unique<TrafficThreads>(*link_, pipelines_, job_, expect<Go>(), [] {
      if (has_input(0, 0)) {
        throw InputClosed{};
      }
    });
    FreezeWatch watch;
    threads_->wait_for_senders();
    say(Ready{});
    const Duration freeze = watch.longest_freeze();
    while (!has_input(POLLIN, 100)) {
      threads_->check();
    }
    expect<Go>();
    StreamReport report{threads_->drain(), link_->counts(), link_->facts()};
    report.facts.longest_freeze = freeze;
    report.facts.missing_cores = missing_cores;
    if (engine_) {
      report.facts.versions += "; " + engine_->version();
    }
    say(report);
  }

  Descriptor output_;
  // Members, so that a fault is reported before the other end sees this one go.
  Job job_;
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<Link> link_;
  std::deque<Pipeline> pipelines_;
  std::unique_ptr<TrafficThreads> threads_;
  std::vector<float> memory_;
  std::unique_ptr<Mesh> mesh_;
};

}  // namespace

int run_worker(OpenLink open, OpenMesh open_mesh) {
  std::signal(SIGPIPE, SIG_IGN);
  end_with_supervisor();
  ControlChannel conversation;
  try {
    conversation.work_or_report(open, open_mesh);
    // The other end may still be reading its counters, which need this one's devices.
    while (true) {
      expect<Go>();
    }
  } catch (const InputClosed&) {
    return 0;
  }
}

}  // namespace wiretwin::hw
