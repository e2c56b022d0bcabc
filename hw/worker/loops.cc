#include "hw/worker/loops.h"

#include <algorithm>
#include <ctime>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

#include "hw/host/resources.h"
#include "hw/protocol/threads.h"
#include "hw/worker/latency.h"
#include "hw/worker/stamp.h"
#include "model/scenario/timing.h"

namespace wiretwin::hw {
namespace {

using namespace std::chrono_literals;

/// A drained receiver has heard nothing for this long.
constexpr auto kQuiet = 100ms;
/// How long a sender may make no progress with what it still holds at the end.
constexpr auto kLongestStall = 5s;
/// A sleep overruns, so the pacer spins for the last of each wait.
constexpr auto kSpin = 60us;
/// Stands for the rate of a link that has none, such as loopback.
constexpr Rate kBoundless = Rate::gbps(1e5);

/// Sleeps for most of the time until then, or for a moment.
void sleep_towards(Clock::time_point end, Clock::time_point now) {
  if (end - now > kSpin) {
    std::this_thread::sleep_until(std::min(end - kSpin, now + kLongestWait));
  }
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
  SendLoop(Sender& sender, const Job& job, const RunTimes& times, Count index,
           std::optional<Rate> cable = {})
      : sender_(sender),
        job_(job),
        times_(times),
        confirms_(is_one_sided(job.cell)),
        stamp_{.run_id = job.run_id, .sender = static_cast<std::uint16_t>(index)},
        posted_ns_(confirms_ ? static_cast<std::size_t>(2 * job.cell.tx_depth) : 0),
        journal_(Activity::sending, job, times),
        origin_(times.start) {
    const Cell& cell = job.cell;
    const Count senders = thread_counts(cell, job.is_near).senders;
    const Rate rate = sending_rate(cell, cell.target / static_cast<double>(senders),
                                   cable.value_or(kBoundless), senders);
    if (rate > Rate{} && (job.is_near || !takes_turns(cell))) {
      timetable_.emplace(rate, counted_bytes(cell), cell.batch, bursts_of(cell),
                         Timetable::Remainder::forfeited);
    }
    if (!job.burst_offsets.empty()) {
      origin_ += on_clock(job.burst_offsets.at(static_cast<std::size_t>(index)));
    }
  }

  Tallies run() {
    CpuTimer cpu(times_);
    for (Clock::time_point now = Clock::now(); !times_.is_aborted; now = Clock::now()) {
      cpu.update(now);
      if (now >= times_.timed_until) {
        break;
      }
      step(now);
    }
    Tallies tallies = take_tallies();
    tallies.sender_cpu = cpu.total();
    return tallies;
  }

  /// For ping-pong: sends one message with that number, when it is due. Returns the time in its
  /// stamp, or nothing if the run ended first.
  std::optional<std::int64_t> send_one(Count sequence, Clock::time_point end) {
    stamp_.sequence = sequence;
    for (const Count before = tallies_.sent; tallies_.sent == before;) {
      const Clock::time_point now = Clock::now();
      if (times_.is_aborted || (now >= end && held_ == 0)) {
        return std::nullopt;
      }
      step(now);
    }
    return stamp_.sent_ns;
  }

  /// Once all that it holds has left.
  Tallies take_tallies() {
    finish();
    journal_.hand_in(tallies_);
    return std::move(tallies_);
  }

 private:
  void step(Clock::time_point now) {
    const Count before = tallies_.sent + tallies_.received;
    if (held_ > 0 || batch_left_ > 0 || begin_batch(now)) {
      send(now);
    }
    confirm();
    if (journal_.is_open() && tallies_.sent + tallies_.received > before) {
      journal_.add({in_ns(now), in_ns(Clock::now()), tallies_.sent, tallies_.received});
    }
  }

  /// Returns whether one is due. Sleeps a little if not.
  bool begin_batch(Clock::time_point now) {
    const bool awaits_completion = confirms_ && tallies_.received < tallies_.sent;
    if (awaits_completion && job_.cell.is_ping_pong()) {
      return false;
    }
    batch_left_ = job_.cell.batch;
    if (!timetable_) {
      return true;
    }
    batch_left_ = std::min(batch_left_, timetable_->due(now - origin_));
    timetable_->take(batch_left_);
    // Completions are timed when they are reaped, so they must not wait for a sleep.
    if (batch_left_ == 0 && !awaits_completion) {
      sleep_towards(std::min(origin_ + on_clock(timetable_->next()), times_.timed_until), now);
    }
    return batch_left_ > 0;
  }

  void send(Clock::time_point now) {
    if (held_ == 0) {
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
        tallies_.latencies.add(time_since(posted_at(sequence), now), 1);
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
  Clock::time_point origin_;
  std::optional<Timetable> timetable_;
  Count batch_left_ = 0;
  Count held_ = 0;  ///< Prepared, but not yet taken by the network.
  Tallies tallies_{.latencies = new_latencies()};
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

  /// `on_message` is called for each of the run's messages, once those that came with it are
  /// counted.
  template <class OnMessage>
  Tallies run(OnMessage on_message) {
    if (pipeline_ != nullptr) {
      pipeline_->start(times_);
    }
    Clock::time_point heard_at = Clock::now();
    while (!times_.is_aborted) {
      const bool was_draining = times_.is_draining;
      const auto [now, all, ours] = step();
      for (Count i = 0; i < ours; ++i) {
        on_message();
      }
      if (ours > 0 || !was_draining) {
        heard_at = now;
      } else if (now - heard_at > (all == 0 ? kQuiet : 10 * kQuiet)) {
        break;  // A flood of strays must not keep the run going either.
      }
    }
    return take_tallies();
  }

  struct Received {
    Clock::time_point time;
    Count all = 0;
    Count ours = 0;
  };

  Received step() {
    if (job_.cell.has_stalls()) {
      stall();
    }
    if (pipeline_ != nullptr && job_.cell.workload_timeout > Duration{}) {
      receiver_.set_patience(pipeline_->patience(Clock::now()));
    }
    const Clock::time_point begin = journal_.is_open() ? Clock::now() : Clock::time_point();
    const std::span<const Buffer> messages = receiver_.receive();
    const Clock::time_point now = Clock::now();
    cpu_.update(now);
    const Count ours = count(messages, now);
    const bool has_room = pipeline_ == nullptr || pipeline_->advance(now);
    if (journal_.is_open() && ours > 0) {
      journal_.add({in_ns(begin), in_ns(Clock::now()), 0, tallies_.received, lost()});
    }
    if (!has_room) {
      await_room();
    }
    return {now, std::ssize(messages), ours};
  }

  /// The highest so far; -1 before the first, and for messages too short to have one.
  Count latest_sequence() const { return std::ranges::max(next_sequence_) - 1; }

  Tallies take_tallies() {
    cpu_.update(Clock::now());
    tallies_.receiver_cpu = cpu_.total();
    journal_.hand_in(tallies_);
    if (pipeline_ != nullptr) {
      pipeline_->finish(tallies_);
    }
    return std::move(tallies_);
  }

 private:
  void stall() const {
    Clock::time_point now = Clock::now();
    if (now < times_.start || now >= times_.timed_until) {
      return;
    }
    const Clock::time_point end =
        times_.start + on_clock(stalls_of(job_.cell).end_after(now - times_.start));
    for (; now < end && !times_.is_aborted; now = Clock::now()) {
      sleep_towards(end, now);
    }
  }

  void await_room() {
    Clock::time_point now;
    do {
      pipeline_->wait();
      now = Clock::now();
      cpu_.update(now);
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
      if (is_timed && batch_size > 0 && !job_.cell.is_ping_pong()) {
        tallies_.latencies.add(time_since(batch_ns, now), batch_size);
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
  CpuTimer cpu_{times_};
  std::vector<Count> next_sequence_;  ///< For each sender.
  Tallies tallies_{.latencies = new_latencies()};
};

}  // namespace

Tallies send_loop(Sender& sender, const Job& job, const RunTimes& times, Count index,
                  std::optional<Rate> cable) {
  return SendLoop(sender, job, times, index, cable).run();
}

Tallies receive_loop(Receiver& receiver, const Job& job, const RunTimes& times,
                     Pipeline* pipeline) {
  return ReceiveLoop(receiver, job, times, pipeline).run([] {});
}

Tallies ping_loop(Sender& sender, Receiver& receiver, const Job& job, const RunTimes& times,
                  Count index) {
  SendLoop pings(sender, job, times, index);
  ReceiveLoop pongs(receiver, job, times, nullptr);
  const bool may_lose =
      job.cell.transport == Transport::udp || job.cell.transport == Transport::dpdk;
  Histogram latencies = new_latencies();
  for (Count sequence = 0; const auto sent_ns = pings.send_one(sequence, times.timed_until);
       ++sequence) {
    for (bool waits = true; waits && !times.is_aborted;) {
      const auto [now, all, ours] = pongs.step();
      const Duration round_trip = time_since(*sent_ns, now);
      // A late answer to an earlier datagram is no answer to this one.
      const bool is_answered = may_lose ? pongs.latest_sequence() == sequence : ours > 0;
      latencies.add(round_trip / 2, is_answered && times.is_timed(now) ? 1 : 0);
      waits = !is_answered && (!may_lose || round_trip < kPingPatience);
    }
  }
  Tallies tallies = pongs.take_tallies();
  tallies.add(pings.take_tallies());
  tallies.latencies = std::move(latencies);
  tallies.sender_cpu = std::exchange(tallies.receiver_cpu, {});
  return tallies;
}

Tallies pong_loop(Sender& sender, Receiver& receiver, const Job& job, const RunTimes& times,
                  Count index) {
  SendLoop pongs(sender, job, times, index);
  ReceiveLoop pings(receiver, job, times, nullptr);
  Tallies tallies = pings.run([&] {
    pongs.send_one(std::max<Count>(pings.latest_sequence(), 0), Clock::time_point::max());
  });
  tallies.add(pongs.take_tallies());
  return tallies;
}

}  // namespace wiretwin::hw
