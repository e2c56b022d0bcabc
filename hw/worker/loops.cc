#include "hw/worker/loops.h"

#include <algorithm>
#include <ctime>
#include <stdexcept>
#include <thread>
#include <vector>

#include "hw/host/resources.h"
#include "hw/protocol/threads.h"
#include "hw/worker/stamp.h"

namespace wiretwin::hw {
namespace {

using std::chrono::nanoseconds;
using namespace std::chrono_literals;

/// A drained receiver has heard nothing for this long.
constexpr auto kQuiet = 100ms;
/// How long a sender may make no progress with what it still holds at the end.
constexpr auto kLongestStall = 5s;
/// A sleep overruns, so the pacer spins for the last of each wait.
constexpr auto kSpin = 60us;
constexpr Duration kLongestLatency = 1000s;

Tallies new_tallies() {
  Tallies tallies;
  tallies.latencies.add(kLongestLatency, 0);  // All buckets now, so that none is allocated later.
  return tallies;
}

void add_latency(Tallies& tallies, std::int64_t sent_ns, Clock::time_point now, Count messages) {
  // Unsigned, because a corrupt stamp may hold anything.
  const nanoseconds latency(static_cast<std::uint64_t>(in_ns(now)) -
                            static_cast<std::uint64_t>(sent_ns));
  tallies.latencies.add(
      std::clamp<nanoseconds>(latency, 0ns, duration_cast<nanoseconds>(kLongestLatency)), messages);
}

/// This thread's CPU time within the timed part of the run.
class CpuTimer {
 public:
  explicit CpuTimer(const RunTimes& times) : times_(times), next_(times.timed_from) {}

  void update(Clock::time_point now) {
    if (now < next_) {
      return;
    }
    const Duration used = thread_cpu_time();
    const bool is_start = next_ == times_.timed_from;
    start_ = is_start ? used : start_;
    total_ = used - start_;
    next_ = is_start ? times_.timed_until : Clock::time_point::max();
  }

  Duration total() const { return total_; }

 private:
  const RunTimes& times_;
  Clock::time_point next_;
  Duration start_{};
  Duration total_{};
};

class SendLoop {
 public:
  SendLoop(Sender& sender, const Job& job, const RunTimes& times, Count index)
      : sender_(sender),
        job_(job),
        times_(times),
        confirms_(is_one_sided(job.cell)),
        stamp_{.run_id = job.run_id, .sender = static_cast<std::uint16_t>(index)},
        posted_ns_(confirms_ ? static_cast<std::size_t>(2 * job.cell.tx_depth) : 0),
        journal_(Activity::sending, job, times) {
    if (job.cell.is_paced()) {
      const auto senders = static_cast<double>(thread_counts(job.cell, job.is_near).senders);
      ns_per_message_ = counted_bytes(job.cell).bits() / (job.cell.target / senders).in_gbps();
    }
  }

  Tallies run() {
    CpuTimer cpu(times_);
    for (Clock::time_point now = Clock::now(); !times_.is_aborted; now = Clock::now()) {
      cpu.update(now);
      if (now >= times_.timed_until) {
        break;
      }
      const Count before = tallies_.sent + tallies_.received;
      if (held_ > 0 || is_due(now)) {
        send(now);
      }
      confirm();
      if (journal_.is_open() && tallies_.sent + tallies_.received > before) {
        journal_.add({in_ns(now), in_ns(Clock::now()), tallies_.sent, tallies_.received});
      }
    }
    finish();
    journal_.hand_in(tallies_);
    tallies_.sender_cpu = cpu.total();
    return std::move(tallies_);
  }

 private:
  /// Batch n goes at n times the interval, so a late sender catches up. Sleeps a little if early.
  bool is_due(Clock::time_point now) {
    if (ns_per_message_ == 0 || batch_left_ > 0) {
      return true;
    }
    const auto elapsed_ns = static_cast<double>(in_ns(now) - in_ns(times_.start));
    const double early_ns = static_cast<double>(stamp_.sequence) * ns_per_message_ - elapsed_ns;
    if (early_ns <= 0) {
      return true;
    }
    const nanoseconds wait(
        nearest(std::min(early_ns, static_cast<double>(nanoseconds(kLongestWait).count()))));
    // Completions are timed when they are reaped, so they must not wait for a sleep.
    if (wait > kSpin && (!confirms_ || tallies_.received == tallies_.sent)) {
      std::this_thread::sleep_until(std::min(now + wait - kSpin, times_.timed_until));
    }
    return false;
  }

  void send(Clock::time_point now) {
    if (held_ == 0) {
      batch_left_ = batch_left_ > 0 ? batch_left_ : job_.cell.batch;
      const std::span<const Buffer> buffers = sender_.prepare(batch_left_);
      fill(buffers, in_ns(now));
      held_ = std::ssize(buffers);
      batch_left_ -= held_;
    }
    const Count sent = held_ > 0 ? sender_.send() : 0;
    held_ -= sent;
    tallies_.sent += sent;
    tallies_.sent_timed += times_.is_timed(now) ? sent : 0;
  }

  void fill(std::span<const Buffer> buffers, std::int64_t now_ns) {
    Stamp stamp = stamp_;
    stamp.sent_ns = now_ns;
    for (const Buffer buffer : buffers) {
      const bool is_stamped = buffer.size() >= kStampSize;
      if (is_stamped) {
        stamp.write(buffer);
      }
      if (job_.check_payload) {
        fill_pattern(buffer.subspan(is_stamped ? kStampSize : 0), is_stamped ? stamp.sequence : 0);
      }
      if (confirms_) {
        posted_at(stamp.sequence) = now_ns;
      }
      ++stamp.sequence;
    }
    stamp_ = stamp;
  }

  std::int64_t& posted_at(Count sequence) {
    return posted_ns_[static_cast<std::size_t>(sequence) % posted_ns_.size()];
  }

  void confirm() {
    const Count confirmed = confirms_ ? sender_.confirmed() : 0;
    if (confirmed <= tallies_.received) {
      return;
    }
    const Clock::time_point now = Clock::now();
    if (times_.is_timed(now)) {
      tallies_.received_timed += confirmed - tallies_.received;
      for (Count sequence = tallies_.received; sequence < confirmed; ++sequence) {
        add_latency(tallies_, posted_at(sequence), now, 1);
      }
    }
    tallies_.received = confirmed;
  }

  void finish() {
    Clock::time_point progress_at = Clock::now();
    while (held_ > 0 && !times_.is_aborted) {
      const Count before = held_;
      const Clock::time_point now = Clock::now();
      send(now);
      progress_at = held_ < before ? now : progress_at;
      if (now - progress_at > kLongestStall + message_time()) {
        throw std::runtime_error("the network stopped taking data");
      }
    }
    while (!times_.is_aborted && !sender_.flush()) {
      confirm();
    }
    confirm();
  }

  /// How long a message has taken on average; a large one on a slow link is no stall.
  Clock::duration message_time() const {
    return (times_.timed_until - times_.start) / std::max<Count>(tallies_.sent, 1);
  }

  Sender& sender_;
  const Job& job_;
  const RunTimes& times_;
  bool confirms_;
  Stamp stamp_;
  std::vector<std::int64_t> posted_ns_;
  JournalWriter journal_;
  double ns_per_message_ = 0;
  Count batch_left_ = 0;
  Count held_ = 0;  ///< Prepared, but not yet taken by the network.
  Tallies tallies_ = new_tallies();
};

std::size_t message_size(const Cell& cell) {
  return size_of(cell.payload) + (cell.transport == Transport::dpdk ? kStampSize : 0);
}

class ReceiveLoop {
 public:
  ReceiveLoop(Receiver& receiver, const Job& job, const RunTimes& times, Pipeline* pipeline)
      : receiver_(receiver),
        job_(job),
        times_(times),
        pipeline_(pipeline),
        size_(receiver.is_split() ? kStampSize : message_size(job.cell)),
        journal_(Activity::receiving, job, times),
        next_sequence_(static_cast<std::size_t>(thread_counts(job.cell, !job.is_near).senders)) {}

  Tallies run() {
    if (pipeline_ != nullptr) {
      pipeline_->start(times_);
    }
    CpuTimer cpu(times_);
    Clock::time_point heard_at = Clock::now();
    while (!times_.is_aborted) {
      const bool was_draining = times_.is_draining;
      const Clock::time_point begin = journal_.is_open() ? Clock::now() : Clock::time_point();
      const std::span<const Buffer> messages = receiver_.receive();
      const Clock::time_point now = Clock::now();
      cpu.update(now);
      const Count ours = count(messages, now);
      const bool has_room = pipeline_ == nullptr || pipeline_->advance(now);
      if (journal_.is_open() && ours > 0) {
        journal_.add({in_ns(begin), in_ns(Clock::now()), 0, tallies_.received, lost()});
      }
      if (!has_room) {
        await_room(cpu);
      }
      if (ours > 0 || !was_draining) {
        heard_at = now;
      } else if (messages.empty() ? now - heard_at > kQuiet : now - heard_at > 10 * kQuiet) {
        break;  // A flood of strays must not keep the run going either.
      }
    }
    tallies_.receiver_cpu = cpu.total();
    journal_.hand_in(tallies_);
    if (pipeline_ != nullptr) {
      pipeline_->finish(tallies_);
    }
    return std::move(tallies_);
  }

 private:
  void await_room(CpuTimer& cpu) {
    Clock::time_point now;
    do {
      pipeline_->wait();
      now = Clock::now();
      cpu.update(now);
    } while (!times_.is_aborted && !pipeline_->advance(now));
  }

  /// With several lanes, a gap may be another receiver's messages.
  Count lost() const {
    return has_one_lane(job_.cell)
               ? std::max<Count>(0, std::ranges::max(next_sequence_) - tallies_.received)
               : 0;
  }

  /// Returns how many were this run's.
  Count count(std::span<const Buffer> messages, Clock::time_point now) {
    const bool is_timed = times_.is_timed(now);
    // A batch has one time, so the histogram needs one entry for it.
    std::int64_t batch_ns = 0;
    Count batch_size = 0;
    const auto end_batch = [&] {
      if (is_timed && batch_size > 0) {
        add_latency(tallies_, batch_ns, now, batch_size);
      }
      batch_size = 0;
    };
    Count ours = 0;
    for (const Buffer& message : messages) {
      if (message.size() != size_) {
        continue;
      }
      if (size_ >= kStampSize) {
        const Stamp stamp = Stamp::read(message);
        if (!accept(stamp)) {
          continue;
        }
        if (stamp.sent_ns != batch_ns) {
          end_batch();
          batch_ns = stamp.sent_ns;
        }
        ++batch_size;
      }
      ++ours;
      tallies_.corrupt += job_.check_payload && !is_intact(message) ? 1 : 0;
      if (pipeline_ != nullptr) {
        pipeline_->offer(static_cast<std::size_t>(&message - messages.data()), message);
      }
    }
    end_batch();
    tallies_.strays += std::ssize(messages) - ours;
    tallies_.received += ours;
    tallies_.received_timed += is_timed ? ours : 0;
    return ours;
  }

  bool accept(const Stamp& stamp) {
    if (stamp.run_id != job_.run_id || stamp.sender >= next_sequence_.size()) {
      return false;
    }
    Count& next = next_sequence_[stamp.sender];
    if (stamp.sequence < next) {
      ++tallies_.out_of_order;
    } else {
      next = stamp.sequence + 1;
    }
    return true;
  }

  Receiver& receiver_;
  const Job& job_;
  const RunTimes& times_;
  Pipeline* pipeline_;
  std::size_t size_;
  JournalWriter journal_;
  std::vector<Count> next_sequence_;  ///< For each sender.
  Tallies tallies_ = new_tallies();
};

}  // namespace

Tallies send_loop(Sender& sender, const Job& job, const RunTimes& times, Count index) {
  return SendLoop(sender, job, times, index).run();
}

Tallies receive_loop(Receiver& receiver, const Job& job, const RunTimes& times,
                     Pipeline* pipeline) {
  return ReceiveLoop(receiver, job, times, pipeline).run();
}

}  // namespace wiretwin::hw
