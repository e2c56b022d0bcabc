#include "hw/worker/crew.h"

#include <sys/prctl.h>

#include <thread>

#include "hw/worker/seat.h"

namespace wiretwin::hw {
namespace {

using namespace std::chrono_literals;

constexpr auto kHealthInterval = 100ms;
/// For all threads of both ends to be running when the warm-up starts.
constexpr auto kHeadStart = 10ms;

}  // namespace

Crew::Crew(Link& link, std::deque<Pipeline>& pipelines, const Job& job, Go go,
           std::function<void()> on_tick)
    : link_(link), on_tick_(std::move(on_tick)) {
  schedule_.start = Clock::now() + kHeadStart;
  schedule_.timed_from = schedule_.start + duration_cast<Clock::duration>(job.warm_up);
  schedule_.timed_until = schedule_.timed_from + duration_cast<Clock::duration>(job.cell.duration);
  schedule_.traced_from = Clock::time_point(std::chrono::nanoseconds(go.now_ns)) + kHeadStart +
                          duration_cast<Clock::duration>(job.warm_up);
  try {
    for (Receiver* receiver : link.receivers()) {
      Pipeline* const pipeline = pipelines.empty() ? nullptr : &pipelines.at(receivers_.size());
      launch(receivers_, job.receiver_cores, [this, receiver, pipeline, &job] {
        return receive_loop(*receiver, job, schedule_, pipeline);
      });
    }
    for (Sender* sender : link.senders()) {
      launch(senders_, job.sender_cores, [this, sender, &job, index = std::ssize(senders_)] {
        prctl(PR_SET_TIMERSLACK, 1);  // So that the pacer's sleeps end on time.
        std::this_thread::sleep_until(schedule_.start);
        return send_loop(*sender, job, schedule_, index);
      });
    }
  } catch (...) {
    schedule_.is_aborted = true;
    throw;
  }
}

void Crew::launch(Threads& threads, const std::vector<int>& cores, std::function<Tallies()> loop) {
  const int core = cores.empty() ? -1 : cores.at(threads.size());
  threads.push_back(std::async(std::launch::async, [this, core, loop = std::move(loop)] {
    if (core >= 0) {
      pin_to(core);
    }
    link_.enter_thread();
    return loop();
  }));
}

void Crew::collect(Threads& threads) {
  for (std::future<Tallies>& thread : threads) {
    if (thread.valid() && thread.wait_for(0s) == std::future_status::ready) {
      tallies_.add(thread.get());
    }
  }
}

void Crew::check() {
  on_tick_();
  // Before the threads, because a link that is down explains whatever the threads then meet.
  link_.check_health();
  collect(senders_);
  collect(receivers_);
}

void Crew::wait_for(Threads& threads) {
  for (const std::future<Tallies>& thread : threads) {
    while (thread.valid()) {
      thread.wait_for(kHealthInterval);
      check();
    }
  }
}

void Crew::wait_for_senders() {
  while (Clock::now() < schedule_.timed_until) {
    std::this_thread::sleep_until(std::min(Clock::now() + kHealthInterval, schedule_.timed_until));
    check();
  }
  wait_for(senders_);
}

Tallies Crew::drain() {
  schedule_.is_draining = true;
  wait_for(receivers_);
  return tallies_;
}

}  // namespace wiretwin::hw
