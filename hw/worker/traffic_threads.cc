#include "hw/worker/traffic_threads.h"

#include <sys/prctl.h>

#include <thread>

#include "hw/worker/affinity.h"

namespace wiretwin::hw {
namespace {

using namespace std::chrono_literals;

constexpr auto kHealthInterval = 100ms;
/// For all threads of both ends to be running when the warm-up starts.
constexpr auto kHeadStart = 10ms;

}  // namespace

TrafficThreads::TrafficThreads(Link& link, std::deque<Pipeline>& pipelines, const Job& job, Go go,
                               std::function<void()> on_tick)
    : link_(link), on_tick_(std::move(on_tick)) {
  times_.start = Clock::now() + kHeadStart;
  times_.timed_from = times_.start + duration_cast<Clock::duration>(job.warm_up);
  times_.timed_until = times_.timed_from + duration_cast<Clock::duration>(job.cell.duration);
  times_.traced_from = Clock::time_point(std::chrono::nanoseconds(go.now_ns)) + kHeadStart +
                       duration_cast<Clock::duration>(job.warm_up);
  try {
    for (Receiver* receiver : link.receivers()) {
      Pipeline* const pipeline = pipelines.empty() ? nullptr : &pipelines.at(receivers_.size());
      launch(receivers_, job.receiver_cores, [this, receiver, pipeline, &job] {
        return receive_loop(*receiver, job, times_, pipeline);
      });
    }
    for (Sender* sender : link.senders()) {
      launch(senders_, job.sender_cores, [this, sender, &job, index = std::ssize(senders_)] {
        prctl(PR_SET_TIMERSLACK, 1);  // So that the pacer's sleeps end on time.
        std::this_thread::sleep_until(times_.start);
        return send_loop(*sender, job, times_, index);
      });
    }
  } catch (...) {
    times_.is_aborted = true;
    throw;
  }
}

void TrafficThreads::launch(Threads& threads, const std::vector<int>& cores,
                            std::function<Tallies()> loop) {
  const int core = cores.empty() ? -1 : cores.at(threads.size());
  threads.push_back(std::async(std::launch::async, [this, core, loop = std::move(loop)] {
    if (core >= 0) {
      pin_to(core);
    }
    link_.enter_thread();
    return loop();
  }));
}

void TrafficThreads::collect(Threads& threads) {
  for (std::future<Tallies>& thread : threads) {
    if (thread.valid() && thread.wait_for(0s) == std::future_status::ready) {
      tallies_.add(thread.get());
    }
  }
}

void TrafficThreads::check() {
  on_tick_();
  // Before the threads, because a link that is down explains whatever the threads then meet.
  link_.check_health();
  collect(senders_);
  collect(receivers_);
}

void TrafficThreads::wait_for(Threads& threads) {
  for (const std::future<Tallies>& thread : threads) {
    while (thread.valid()) {
      thread.wait_for(kHealthInterval);
      check();
    }
  }
}

void TrafficThreads::wait_for_senders() {
  while (Clock::now() < times_.timed_until) {
    std::this_thread::sleep_until(std::min(Clock::now() + kHealthInterval, times_.timed_until));
    check();
  }
  wait_for(senders_);
}

Tallies TrafficThreads::drain() {
  times_.is_draining = true;
  wait_for(receivers_);
  return tallies_;
}

}  // namespace wiretwin::hw
