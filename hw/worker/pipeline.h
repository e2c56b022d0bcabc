// Gathers one receiver's messages into buffers, and has each computed on. While no buffer is free,
// nothing is received, which is what holds the sender back or makes the network drop.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "hw/compute/engine.h"
#include "hw/worker/journal_writer.h"
#include "hw/worker/latency.h"
#include "hw/worker/link.h"

namespace wiretwin::hw {

class Pipeline {
 public:
  /// Allocates all that the run needs.
  Pipeline(Engine& engine, Receiver& receiver, const Job& job);

  /// The rest is for the receiving thread, from this call on.
  void start(const RunTimes& times);

  /// Offers one of the last `receive`'s messages, by its place among them.
  void offer(std::size_t index, Buffer message) { offered_.push_back({index, message}); }

  /// Takes what it has room for, and returns whether more may be received. After the duration it
  /// computes no more, and lets all pass. Throws if a checked result is wrong.
  bool advance(Clock::time_point now);

  /// How long the receiver may wait before a partly filled buffer is due.
  Clock::duration patience(Clock::time_point now) const {
    return std::clamp<Clock::duration>(due_at_ - now, {}, kLongestWait);
  }

  /// Until a buffer is free, or for a moment.
  void wait() { reap(kLongestWait); }

  /// Waits for the calls in flight, and adds what was computed.
  void finish(Tallies& tallies);

 private:
  struct Offer {
    std::size_t index;
    Buffer message;
  };
  /// What a call should have been given, going by its messages' stamps alone.
  struct SpotCheck {
    Count call = 0;
    std::vector<Arrival> arrivals;
    std::vector<Count> seeds;
  };
  struct SubmittedCall {
    Clock::time_point time;
    Count messages = 0;
    std::optional<std::int64_t> last_sent_ns;
  };
  struct JournalWriters {
    JournalWriter computing;
    JournalWriter copying;
    JournalWriter in_flight;
  };

  bool has_room() const { return submitted_ - ended_ < task_.buffers; }
  std::size_t turn_of(Count call) const { return static_cast<std::size_t>(call % task_.buffers); }
  void take(const Offer& offer);
  void pad();
  void submit();
  bool reap(Clock::duration patience);
  void book(const CallTiming& timing);
  void verify();

  const Job& job_;
  ComputeTask task_;
  Lender* lender_;
  ComputePath path_;
  bool is_sequenced_;
  std::size_t stamp_in_payload_;
  std::vector<Memory> staging_;  ///< Where the receiver lends nothing.
  std::unique_ptr<Processor> processor_;

  const RunTimes* times_ = nullptr;
  std::unique_ptr<JournalWriters> journals_;
  std::vector<Offer> offered_;
  std::size_t taken_ = 0;
  std::vector<Arrival> filling_;
  std::vector<Count> seeds_;
  std::optional<std::int64_t> last_sent_ns_;
  Clock::time_point due_at_ = Clock::time_point::max();
  std::vector<SubmittedCall> calls_;  ///< By turn.
  Count submitted_ = 0;
  Count ended_ = 0;
  SpotCheck check_{.call = -1};
  Tallies tallies_{.result_latencies = new_latencies()};
};

}  // namespace wiretwin::hw
