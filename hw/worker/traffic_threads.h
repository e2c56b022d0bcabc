// An end's threads: one for each sender and each receiver, or in ping-pong for each pair.
#pragma once

#include <deque>
#include <functional>
#include <future>
#include <vector>

#include "hw/worker/link.h"
#include "hw/worker/loops.h"

namespace wiretwin::hw {

/// The waits throw what any thread threw, or what the link's health check does.
class TrafficThreads {
 public:
  /// Starts the run. The waits call `on_tick` ten times a second, which may throw to end them.
  /// There is a pipeline for each of the link's receivers, or for none.
  TrafficThreads(Link& link, std::deque<Pipeline>& pipelines, const Job& job, Go go,
                 std::function<void()> on_tick);
  TrafficThreads(const TrafficThreads&) = delete;
  TrafficThreads& operator=(const TrafficThreads&) = delete;
  ~TrafficThreads() { times_.is_aborted = true; }

  /// Until the duration is over and all senders have finished.
  void wait_for_senders();
  /// Rethrows a failure, if there has been one.
  void check();
  /// Once the other end has finished sending too.
  Tallies drain();

 private:
  using Threads = std::vector<std::future<Tallies>>;

  void launch_streams(std::deque<Pipeline>& pipelines, const Job& job);
  void launch_ping_pong(const Job& job);
  void await_start() const;
  void launch(Threads& threads, const std::vector<int>& cores, std::function<Tallies()> loop);
  void collect(Threads& threads);
  void wait_for(Threads& threads);

  Link& link_;
  std::function<void()> on_tick_;
  RunTimes times_;
  Tallies tallies_;
  Threads senders_;
  Threads receivers_;
};

}  // namespace wiretwin::hw
