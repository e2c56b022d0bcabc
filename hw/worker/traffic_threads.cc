#include "hw/worker/traffic_threads.h"

#include <sys/prctl.h>

#include <thread>

#include "hw/protocol/threads.h"
#include "hw/worker/affinity.h"

namespace wiretwin::hw {
namespace {

using namespace std::chrono_literals;

constexpr auto kHealthInterval = 100ms;
/// For all threads of both ends to be running when the warm-up starts.
constexpr auto kHeadStart = 10ms;

/// Periods count from the time of day, so that the bursts of all senders on one machine, or on
/// machines whose clocks agree, keep their phases.
Clock::time_point first_start(const Cell& cell) {
  const Clock::time_point earliest = Clock::now() + kHeadStart;
  if (!cell.has_bursts()) {
    return earliest;
  }
  const Clock::duration period = on_clock(cell.burst_period);
  return earliest + period -
         (std::chrono::system_clock::now() + kHeadStart).time_since_epoch() % period;
}

}  // namespace

TrafficThreads::TrafficThreads(Link& link, std::deque<Pipeline>& pipelines, const Job& job, Go go,
                               std::function<void()> on_tick)
    : link_(link), on_tick_(std::move(on_tick)) {
  times_.start = first_start(job.cell);
  times_.timed_from = times_.start + duration_cast<Clock::duration>(job.warm_up);
  times_.timed_until = times_.timed_from + duration_cast<Clock::duration>(job.cell.duration);
  times_.traced_from = Clock::time_point(std::chrono::nanoseconds(go.now_ns)) + kHeadStart +
                       duration_cast<Clock::duration>(job.warm_up);
  try {
    if (takes_turns(job.cell)) {
      launch_ping_pong(job);
    } else {
      launch_streams(pipelines, job);
    }
  } catch (...) {
    times_.is_aborted = true;
    throw;
  }
}

void TrafficThreads::launch_streams(std::deque<Pipeline>& pipelines, const Job& job) {
  for (Receiver* receiver : link_.receivers()) {
    Pipeline* const pipeline = pipelines.empty() ? nullptr : &pipelines.at(receivers_.size());
    launch(receivers_, job.receiver_cores, [this, receiver, pipeline, &job] {
      return receive_loop(*receiver, job, times_, pipeline);
    });
  }
  const std::optional<Rate> cable = job.cell.has_bursts() ? link_.facts().link : std::nullopt;
  for (Sender* sender : link_.senders()) {
    launch(senders_, job.sender_cores, [this, sender, &job, cable, index = std::ssize(senders_)] {
      await_start();
      return send_loop(*sender, job, times_, index, cable);
    });
  }
}

void TrafficThreads::launch_ping_pong(const Job& job) {
  const std::vector<Receiver*> receivers = link_.receivers();
  Threads& threads = job.is_near ? senders_ : receivers_;
  for (Sender* sender : link_.senders()) {
    launch(
        threads, job.is_near ? job.sender_cores : job.receiver_cores,
        [this, sender, receiver = receivers.at(threads.size()), &job, index = std::ssize(threads)] {
          await_start();
          return job.is_near ? ping_loop(*sender, *receiver, job, times_, index)
                             : pong_loop(*sender, *receiver, job, times_, index);
        });
  }
}

void TrafficThreads::await_start() const {
  while (Clock::now() < times_.start && !times_.is_aborted) {
    std::this_thread::sleep_until(std::min(times_.start, Clock::now() + kHealthInterval));
  }
}

void TrafficThreads::launch(Threads& threads, const std::vector<int>& cores,
                            std::function<Tallies()> loop) {
  const int core = cores.empty() ? -1 : cores.at(threads.size());
  threads.push_back(std::async(std::launch::async, [this, core, loop = std::move(loop)] {
    if (core >= 0) {
      pin_to(core);
    }
    prctl(PR_SET_TIMERSLACK, 1);  // So that the sleeps of pacers and stalls end on time.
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
