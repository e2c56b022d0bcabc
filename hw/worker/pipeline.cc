#include "hw/worker/pipeline.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "hw/compute/reference.h"
#include "hw/protocol/threads.h"
#include "hw/worker/stamp.h"

namespace wiretwin::hw {
namespace {

/// The most messages that any receiver returns at once.
constexpr std::size_t kLargestBurst = 1U << 18U;
/// A prime, so that the checks come round to every buffer.
constexpr Count kCallsPerCheck = 17;
/// The reference's effort on one result: each element costs `ComputeTask::length` terms.
constexpr Count kTermsPerCheck = 1 << 16;

}  // namespace

Pipeline::Pipeline(Engine& engine, Receiver& receiver, const Job& job)
    : job_(job),
      task_(ComputeTask::of(job.cell)),
      lender_(receiver.lender()),
      path_(receiver.is_split() ? ComputePath::gpudirect : engine.host_path()),
      is_sequenced_(has_one_lane(job.cell)),
      stamp_in_payload_(
          job.cell.transport != Transport::dpdk && size_of(task_.payload) >= kStampSize ? kStampSize
                                                                                        : 0),
      processor_(engine.open(task_, path_)),
      calls_(static_cast<std::size_t>(task_.buffers)) {
  for (Count i = 0; lender_ == nullptr && i < task_.buffers; ++i) {
    staging_.push_back(engine.host_memory(task_.room()));
  }
  offered_.reserve(kLargestBurst);
  filling_.reserve(static_cast<std::size_t>(task_.batch));
  seeds_.reserve(filling_.capacity());
}

void Pipeline::start(const RunTimes& times) {
  times_ = &times;
  journals_ = std::make_unique<JournalWriters>(JournalWriters{{Activity::computing, job_, times},
                                                              {Activity::copying, job_, times},
                                                              {Activity::in_flight, job_, times}});
}

bool Pipeline::advance(Clock::time_point now) {
  while (reap({})) {
  }
  if (now < times_->timed_until) {
    while (has_room() && taken_ < offered_.size()) {
      take(offered_[taken_++]);
    }
    if (now >= due_at_) {
      submit();
    }
    if (!has_room()) {
      return false;
    }
  } else {
    due_at_ = Clock::time_point::max();
    if (lender_ != nullptr && ended_ == submitted_) {
      lender_->release(std::ssize(filling_));
      filling_.clear();
    }
  }
  offered_.clear();
  taken_ = 0;
  return true;
}

void Pipeline::take(const Offer& offer) {
  const Buffer message = offer.message;
  const bool is_stamped = message.size() >= kStampSize;
  const Count sequence = is_stamped ? Stamp::read(message).sequence : 0;
  last_sent_ns_ = is_stamped ? std::optional(Stamp::read(message).sent_ns) : std::nullopt;
  if (filling_.empty() && job_.cell.workload_timeout > Duration{}) {
    due_at_ = Clock::now() + on_clock(job_.cell.workload_timeout);
  }
  // A stamp is no number to compute on.
  std::memset(message.data(), 0, stamp_in_payload_);
  const std::byte* payload = nullptr;
  if (lender_ != nullptr) {
    payload = lender_->keep(offer.index);
  } else {
    const std::size_t size = size_of(task_.payload);
    std::byte* const place = staging_[turn_of(submitted_)].get() + filling_.size() * size;
    std::memcpy(place, message.last(size).data(), size);
    payload = place;
  }
  filling_.push_back({payload, is_stamped && is_sequenced_ ? static_cast<std::uint64_t>(sequence)
                                                           : filling_.size()});
  seeds_.push_back(sequence);
  if (std::ssize(filling_) == task_.batch) {
    submit();
  }
}

/// A task that reorders fills the gaps with zeros by itself. One that does not is given a whole
/// buffer.
void Pipeline::pad() {
  const std::size_t size = size_of(task_.payload);
  while (!task_.reorders && std::ssize(filling_) < task_.batch) {
    std::byte* const place = staging_[turn_of(submitted_)].get() + filling_.size() * size;
    std::memset(place, 0, size);
    filling_.push_back({place, filling_.back().sequence + 1});
  }
}

void Pipeline::submit() {
  due_at_ = Clock::time_point::max();
  calls_[turn_of(submitted_)] = {Clock::now(), std::ssize(filling_), last_sent_ns_};
  pad();
  const bool is_checked =
      job_.check_payload && check_.call < ended_ && submitted_ % kCallsPerCheck == 0;
  if (is_checked) {
    check_ = {submitted_, filling_, seeds_};
  }
  ++submitted_;
  processor_->submit(filling_, is_checked);
  filling_.clear();
  seeds_.clear();
}

bool Pipeline::reap(Clock::duration patience) {
  const std::optional<CallTiming> timing =
      ended_ < submitted_ ? processor_->reap(patience) : std::nullopt;
  if (!timing) {
    return false;
  }
  if (lender_ != nullptr) {
    lender_->release(calls_[turn_of(ended_)].messages);
  }
  book(*timing);
  if (ended_++ == check_.call) {
    verify();
  }
  return true;
}

void Pipeline::book(const CallTiming& timing) {
  const auto [begin, end] = timing.compute;
  const Clock::duration timed =
      std::min(end, times_->timed_until) - std::max(begin, times_->timed_from);
  if (timed > Clock::duration{}) {
    ++tallies_.calls;
    tallies_.call_time += end - begin;
    tallies_.compute_busy += timed;
  }
  const SubmittedCall& call = calls_[turn_of(ended_)];
  if (call.last_sent_ns && times_->is_timed(end)) {
    tallies_.result_latencies.add(time_since(*call.last_sent_ns, end), 1);
  }
  journals_->computing.add(timing.compute);
  journals_->in_flight.add(Interval{call.time, end});
  if (timing.copy) {
    journals_->copying.add(*timing.copy);
  }
}

void Pipeline::verify() {
  const std::size_t size = size_of(task_.payload);
  std::vector<std::byte> payloads(size_of(task_.gathered()));
  for (std::size_t i = 0; i < check_.arrivals.size(); ++i) {
    const std::span payload = std::span(payloads).subspan(i * size, size);
    if (i < check_.seeds.size()) {
      fill_pattern(payload.subspan(stamp_in_payload_), check_.seeds[i]);
    }
    check_.arrivals[i].payload = payload.data();
  }
  const auto samples = static_cast<std::size_t>(ceil_div(kTermsPerCheck, task_.length));
  if (const auto error =
          find_error(task_, plain_reorder(task_, check_.arrivals), processor_->kept_result(),
                     samples, static_cast<std::size_t>(check_.call))) {
    throw std::runtime_error("the workload's result is wrong: " + *error);
  }
}

void Pipeline::finish(Tallies& tallies) {
  while (ended_ < submitted_ && !times_->is_aborted) {
    wait();
  }
  tallies_.path = path_;
  journals_->computing.hand_in(tallies_);
  journals_->in_flight.hand_in(tallies_);
  if (path_ == ComputePath::copy) {
    journals_->copying.hand_in(tallies_);
  }
  tallies.add(tallies_);
}

}  // namespace wiretwin::hw
