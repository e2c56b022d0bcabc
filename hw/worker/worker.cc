// A worker's side of the conversation in hw/protocol/messages.h.
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>

#include <csignal>
#include <cstdio>
#include <iostream>
#include <thread>

#include "hw/collective/rank.h"
#include "hw/host/posix.h"
#include "hw/worker/crew.h"
#include "hw/worker/engines.h"
#include "hw/worker/link.h"
#include "hw/worker/seat.h"
#include "model/error.h"

namespace wiretwin::hw {
namespace {

/// For a dismissed worker to put its devices back as they were.
constexpr std::chrono::seconds kGrace(2);

/// wiretwin has closed the worker's input. No fault, so no std::exception.
struct Dismissed {};

template <class T>
T expect() {
  std::string line;
  if (!std::getline(std::cin, line)) {
    throw Dismissed{};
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

class Conversation {
 public:
  /// Libraries print to standard output, so it moves out of their reach.
  Conversation() : output_(checked(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "dup")) {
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
      say(Fault{error.what(), true});
    } catch (const std::exception& error) {
      say(Fault{error.what()});
    }
  }

 private:
  void work_as_rank(OpenMesh open) {
    const RankPlan plan = plan_rank(job_);
    mesh_ = open(job_, plan.routes);
    say(doors_of(plan, *mesh_));
    const auto peers = expect<Doors>();
    const Seat seat = take_seat(job_, peers);
    memory_.resize(plan.values());
    mesh_->connect(peers.doors, memory_);
    Rank rank(plan, *mesh_, memory_,
              {.spins = seat.has_core, .is_over = [] { return has_input(POLLIN, 0); }});
    say(Ready{});
    expect<Go>();
    RankReport report = rank.measure(job_.warm_up, job_.cell.duration);
    report.is_pinned = seat.is_pinned;
    report.device = mesh_->counts();
    report.facts = mesh_->facts();
    say(report);
  }

  void work(OpenLink open) {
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
    crew_ = std::make_unique<Crew>(*link_, pipelines_, job_, expect<Go>(), [] {
      if (has_input(0, 0)) {
        throw Dismissed{};
      }
    });
    crew_->wait_for_senders();
    say(Ready{});
    while (!has_input(POLLIN, 100)) {
      crew_->check();
    }
    expect<Go>();
    Report report{crew_->drain(), link_->counts(), link_->facts()};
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
  std::unique_ptr<Crew> crew_;
  std::vector<float> memory_;
  std::unique_ptr<Mesh> mesh_;
};

}  // namespace

int run_worker(OpenLink open, OpenMesh open_mesh) {
  std::signal(SIGPIPE, SIG_IGN);
  end_with_supervisor();
  Conversation conversation;
  try {
    conversation.work_or_report(open, open_mesh);
    // The other end may still be reading its counters, which need this one's devices.
    while (true) {
      expect<Go>();
    }
  } catch (const Dismissed&) {
    return 0;
  }
}

}  // namespace wiretwin::hw
