#include "sim/collective/ranks.h"

#include <algorithm>

namespace wiretwin::sim {
namespace {

constexpr std::int32_t narrow(Count number) { return static_cast<std::int32_t>(number); }

}  // namespace

Ranks::Ranks(Inputs& inputs, Meter& meter, const std::vector<RankSite>& sites,
             const Schedule& schedule, const CollectiveSeries& series, Callback on_finished)
    : world_(sites.front().host.world()),
      meter_(meter),
      profile_(inputs[&Software::collective]),
      series_(series),
      on_finished_(on_finished),
      costs_(inputs, schedule, series),
      overlaps_(series.bucket > Bytes{} && inputs[&Cell::overlap]),
      links_(inputs, meter, threads(), sites, series.channels, series.bundle,
             [this](const RankMessage& message) { on_arrival(message); }),
      lanes_(sites.size() * static_cast<std::size_t>(series.channels)),
      running_(schedule.ranks) {
  for (Count channel = 0; channel < series.channels; ++channel) {
    schedules_.push_back(schedule);
    schedules_.back().channel = channel;
  }
  slots_.reserve(lanes_.size() * static_cast<std::size_t>(series.window));
  for (const RankSite& site : sites) {
    const std::int32_t rank = narrow(std::ssize(ranks_));
    ranks_.push_back({.owner = this, .index = rank});
    if (series.bucket > Bytes{}) {
      calls_.emplace_back(inputs, site.host, site.gpu, series.bucket)
          .place_thread(meter, threads());
    } else if (series.kernel > Duration{}) {
      calls_.emplace_back(site.host, site.gpu, Kernel{series.kernel})
          .place_thread(meter, threads());
    }
    for (Count channel = 0; channel < series.channels; ++channel) {
      slots_.insert(slots_.end(), static_cast<std::size_t>(series.window),
                    {.owner = this, .rank = rank, .channel = narrow(channel)});
      for (Count group = 0; profile_.on_gpu && group < costs_.groups(); ++group) {
        kernels_.push_back({meter.add_gauge(Stage::channel)});
      }
    }
  }
  if (schedule.blocks() == 1) {
    note_busy_steps();
  }
}

void Ranks::start() {
  started_at_ = world_.now();
  if (costs_.enqueue() > Duration{}) {
    // It runs a call ahead of the kernels, and is alike for all ranks.
    meter_.add_gauge(Stage::enqueue)
        .add({started_at_, started_at_ + costs_.enqueue() * series_.collectives});
  }
  for (RankState& rank : ranks_) {
    compute(rank);
  }
}

double Ranks::progress() const {
  return static_cast<double>(parts_done_) / static_cast<double>(lanes_.size()) /
         static_cast<double>(series_.rounds * series_.collectives);
}

std::size_t Ranks::lane_index(Count rank, Count channel) const {
  return static_cast<std::size_t>(rank * series_.channels + channel);
}

Ranks::Slot& Ranks::slot_of(Count rank, Count channel, Count round) {
  const auto window = static_cast<std::size_t>(series_.window);
  return slots_[lane_index(rank, channel) * window + static_cast<std::size_t>(round) % window];
}

void Ranks::note_busy_steps() {
  for (const Schedule& schedule : schedules_) {
    for (Count rank = 0; rank < schedule.ranks; ++rank) {
      std::vector<Count>& busy = lanes_[lane_index(rank, schedule.channel)].busy_steps;
      for (Count index = 0; index < schedule.steps(); ++index) {
        schedule.fill(rank, index, step_);
        if (!step_.sends.empty() || !step_.receives.empty()) {
          busy.push_back(index);
        }
      }
      busy.push_back(schedule.steps());
    }
  }
}

Count Ranks::next_step(const Slot& slot) const {
  const std::vector<Count>& busy = lanes_[lane_index(slot.rank, slot.channel)].busy_steps;
  return busy.empty() ? slot.step + 1 : *std::ranges::upper_bound(busy, slot.step);
}

StepData Ranks::data_of(const Slot& slot, const std::vector<Transfer>& transfers) const {
  StepData data{.reduces = step_.reduces};
  for (const Transfer& transfer : transfers) {
    (links_.share_a_host(slot.rank, transfer.peer) ? data.in_host : data.beyond) +=
        series_.block * transfer.blocks;
  }
  return data;
}

/// Returns when the moving, which comes last, goes on.
Span Ranks::work(Slot& slot, const StepData& sent) {
  const StepWork work = costs_.work(slot.received, sent);
  if (profile_.on_gpu) {
    KernelGroup& kernel =
        kernels_[lane_index(slot.rank, slot.channel) * static_cast<std::size_t>(costs_.groups()) +
                 static_cast<std::size_t>(work.group)];
    // In a long run channels drift apart, and one that stores nothing lends the others its share.
    const Duration repaid = std::min(kernel.lent, work.stalled);
    const bool lends = sent.is_empty() && costs_.groups() == 1 &&
                       slot.round % series_.rounds + series_.window < series_.rounds;
    kernel.lent += (lends ? work.moving : Duration{}) - repaid;
    const Duration moving = work.moving - repaid;
    const Span span = kernel.server.book(world_.now(), work.fixed + moving);
    kernel.gauge.add({span.begin + work.stalled - repaid, span.end});
    slot.usable_after = std::min(work.usable_after, moving);
    return {span.end - moving, span.end};
  }
  Thread& thread = links_.thread_of(slot.rank);
  const Span span = thread.run(work.fixed + work.moving);
  slot.usable_after = thread.time_for(work.moving);
  return {span.end - slot.usable_after, span.end};
}

void Ranks::compute(RankState& rank) {
  if (calls_.empty()) {
    rank.computed = series_.collectives;
    prepare(rank);
    return;
  }
  meter_.add(Tally::call_launched, 1);
  calls_[static_cast<std::size_t>(rank.index)].start(Callback::to<&RankState::on_computed>(&rank));
}

void Ranks::on_computed(RankState& rank) {
  meter_.add(Tally::call_ended, 1);
  if (++rank.computed < series_.collectives && overlaps_) {
    compute(rank);
  }
  prepare(rank);
}

void Ranks::prepare(RankState& rank) {
  if (!rank.is_busy && rank.launched < rank.computed) {
    rank.is_busy = true;
    world_.after(costs_.launch(), Callback::to<&RankState::launch>(&rank));
  }
}

void Ranks::launch(RankState& rank) {
  ++rank.launched;
  rank.unfinished = series_.channels * series_.rounds;
  for (Count channel = 0; channel < series_.channels; ++channel) {
    fill_slots(rank.index, channel);
  }
}

// NOLINTBEGIN(misc-no-recursion): each call takes a part a step further, and most stop at an event
void Ranks::fill_slots(Count rank, Count channel) {
  Count& round = lanes_[lane_index(rank, channel)].next_round;
  while (round < ranks_[static_cast<std::size_t>(rank)].launched * series_.rounds) {
    Slot& slot = slot_of(rank, channel, round);
    if (slot.has_steps || slot.untaken > 0) {
      return;
    }
    slot = {.owner = this,
            .rank = slot.rank,
            .channel = slot.channel,
            .round = round++,
            .step = -1,
            .has_steps = true};
    advance(slot);
  }
}

void Ranks::advance(Slot& slot) {
  const Schedule& schedule = schedules_[static_cast<std::size_t>(slot.channel)];
  slot.step = next_step(slot);
  slot.is_working = true;
  if (slot.step == schedule.steps()) {
    world_.at(slot.received.is_empty() ? std::max(slot.work_end, world_.now()) : work(slot, {}).end,
              Callback::to<&Slot::finish>(&slot));
    return;
  }
  schedule.fill(slot.rank, slot.step, step_);
  const StepData sent = data_of(slot, step_.sends);
  const bool works = !sent.is_empty() || (!slot.received.is_empty() && !costs_.joins_steps());
  const Span moving = works ? work(slot, sent) : Span{world_.now(), world_.now()};
  slot.work_end = std::max(slot.work_end, moving.end);
  if (works || slot.received.is_empty()) {
    slot.received = data_of(slot, step_.receives);
  }
  slot.missing = std::ssize(step_.receives);
  world_.at(moving.begin, Callback::to<&Slot::post>(&slot));
}

void Ranks::post(Slot& slot) {
  schedules_[static_cast<std::size_t>(slot.channel)].fill(slot.rank, slot.step, step_);
  const Duration each =
      (slot.work_end - world_.now()) / std::max<Count>(1, std::ssize(step_.sends));
  Instant written = world_.now();
  for (const Transfer& send : step_.sends) {
    const bool is_in_host = links_.share_a_host(slot.rank, send.peer);
    const Bytes size =
        costs_.on_link(series_.block * (send.blocks * series_.bundle), is_in_host, step_.reduces);
    links_.send({slot.rank, narrow(send.peer), slot.channel, narrow(slot.step), slot.round, size,
                 written + (is_in_host ? std::min(each, slot.usable_after) : each)},
                written);
    written += each;
  }
  slot.untaken += std::ssize(step_.sends);

  const MessageKey address{slot.rank, slot.channel, slot.round, slot.step};
  for (auto early = early_.find(address); early != early_.end(); early = early_.find(address)) {
    const Count from = early->second;
    early_.erase(early);
    take(slot, from);
  }
  slot.is_working = false;
  if (slot.missing == 0) {
    advance(slot);
  }
}

void Ranks::finish(Slot& slot) {
  slot.has_steps = false;
  RankState& rank = ranks_[static_cast<std::size_t>(slot.rank)];
  ++parts_done_;
  if (--rank.unfinished > 0) {
    fill_slots(slot.rank, slot.channel);
    return;
  }
  // The next call cannot begin before the thread has queued it.
  if (const Instant queued = started_at_ + costs_.enqueue() * rank.launched;
      queued > world_.now()) {
    world_.at(queued, Callback::to<&RankState::on_done>(&rank));
  } else {
    on_done(rank);
  }
}

void Ranks::on_done(RankState& rank) {
  const Duration taken = world_.now() - started_at_;
  first_finish_ = rank.launched == 1 ? taken : first_finish_;
  rank.is_busy = false;
  if (rank.launched == series_.collectives) {
    mean_finish_ += taken / std::ssize(ranks_);
    if (--running_ == 0) {
      on_finished_();
    }
  } else if (overlaps_) {
    prepare(rank);
  } else {
    compute(rank);
  }
}

void Ranks::on_arrival(const RankMessage& message) {
  Slot& slot = slot_of(message.to, message.channel, message.round);
  if (slot.round != message.round || slot.step != message.step) {
    early_.emplace(MessageKey{message.to, message.channel, message.round, message.step},
                   message.from);
    return;
  }
  take(slot, message.from);
  if (slot.missing == 0 && !slot.is_working) {
    advance(slot);
  }
}

void Ranks::take(Slot& slot, Count from) {
  --slot.missing;
  Slot& sender = slot_of(from, slot.channel, slot.round);
  if (--sender.untaken == 0 && !sender.has_steps) {
    fill_slots(from, slot.channel);
  }
}
// NOLINTEND(misc-no-recursion)

}  // namespace wiretwin::sim
