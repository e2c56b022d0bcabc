#include "sim/app/ranks.h"

#include <algorithm>

namespace wiretwin::sim {
namespace {

constexpr std::int32_t narrow(Count number) { return static_cast<std::int32_t>(number); }

Bytes size_of(const std::vector<Transfer>& transfers, Bytes block) {
  Bytes size;
  for (const Transfer& transfer : transfers) {
    size += block * transfer.blocks;
  }
  return size;
}

}  // namespace

Ranks::Ranks(Inputs& inputs, Meter& meter, const std::vector<RankSite>& sites,
             const Schedule& schedule, const CollectiveSeries& series, Callback on_finished)
    : world_(sites.front().host.world()),
      meter_(meter),
      profile_(inputs[&Software::collective]),
      series_(series),
      on_finished_(on_finished),
      is_bulk_(inputs[&Cell::protocol] == Protocol::bulk),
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
    }
    for (Count channel = 0; channel < series.channels; ++channel) {
      slots_.insert(slots_.end(), static_cast<std::size_t>(series.window),
                    {.owner = this, .rank = rank, .channel = narrow(channel)});
      if (profile_.on_gpu) {
        kernels_.emplace_back(meter.add_gauge(Stage::channel));
      }
    }
  }
  if (schedule.blocks() == 1) {
    note_busy_steps();
  }
}

void Ranks::start() {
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

/// A kernel takes what came and writes what goes in one pass. A thread sends from where data is.
Duration Ranks::moving_cost(const Slot& slot, Bytes sent) const {
  const Rate bulk = slot.reduces ? profile_.reduce_rate : profile_.copy_rate;
  return (is_bulk_ ? bulk : profile_.low_latency_rate)
      .time_for(profile_.on_gpu ? std::max(slot.received, sent) : slot.received);
}

/// Returns when the moving, which comes last, goes on.
Span Ranks::work(const Slot& slot, Duration fixed, Duration moving) {
  if (profile_.on_gpu) {
    const Span span =
        kernels_[lane_index(slot.rank, slot.channel)].book(world_.now(), fixed + moving);
    return {span.end - moving, span.end};
  }
  Thread& thread = links_.thread_of(slot.rank);
  const Span span = thread.run(fixed + moving);
  return {span.end - thread.time_for(moving), span.end};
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
    world_.after(profile_.launch_cost, Callback::to<&RankState::launch>(&rank));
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
    const bool has_data = slot.received > Bytes{};
    world_.at(has_data ? work(slot, profile_.step_cost, moving_cost(slot, {})).end
                       : std::max(slot.work_end, world_.now()),
              Callback::to<&Slot::finish>(&slot));
    return;
  }
  schedule.fill(slot.rank, slot.step, step_);
  const Bytes sent = size_of(step_.sends, series_.block);
  const Duration fence = sent > Bytes{} && is_bulk_ ? profile_.fence_cost : Duration{};
  const Span moving = sent + slot.received == Bytes{}
                          ? Span{world_.now(), world_.now()}
                          : work(slot, profile_.step_cost + fence, moving_cost(slot, sent));
  slot.work_end = moving.end;
  slot.received = size_of(step_.receives, series_.block);
  slot.reduces = step_.reduces;
  slot.missing = std::ssize(step_.receives);
  world_.at(moving.begin, Callback::to<&Slot::post>(&slot));
}

void Ranks::post(Slot& slot) {
  schedules_[static_cast<std::size_t>(slot.channel)].fill(slot.rank, slot.step, step_);
  const Count flags = is_bulk_ ? 1 : 2;
  const Duration each =
      (slot.work_end - world_.now()) / std::max<Count>(1, std::ssize(step_.sends));
  Instant written = world_.now();
  for (const Transfer& send : step_.sends) {
    // A kernel's stores cross NVLink as it makes them. The NIC gets only whole messages.
    const Instant ready = links_.share_a_host(slot.rank, send.peer) ? written : written + each;
    links_.send({slot.rank, narrow(send.peer), slot.channel, narrow(slot.step), slot.round,
                 series_.block * (send.blocks * flags * series_.bundle), ready});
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
  rank.is_busy = false;
  if (rank.launched == series_.collectives) {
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
