#include "sim/collectives/ranks.h"

#include <algorithm>
#include <stdexcept>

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

Ranks::Ranks(World& world, const Setup& setup, const CollectiveSeries& series)
    : world_(world),
      setup_(setup),
      profile_(setup.software.collective),
      series_(series),
      network_(world, setup, series.train_size,
               [this](const RankMessage& message) { on_arrival(message); }),
      lanes_(static_cast<std::size_t>(setup.cell.ranks * series.channels)),
      running_(setup.cell.ranks) {
  for (Count channel = 0; channel < series.channels; ++channel) {
    schedules_.push_back(schedule_of(setup.cell, channel));
  }
  for (Count rank = 0; rank < setup.cell.ranks; ++rank) {
    ranks_.push_back({.owner = this, .index = narrow(rank)});
    for (Count channel = 0; channel < series.channels; ++channel) {
      slots_.insert(slots_.end(), static_cast<std::size_t>(series.window),
                    {.owner = this, .rank = narrow(rank), .channel = narrow(channel)});
      if (profile_.on_gpu) {
        kernels_.emplace_back(world, Point::channel);
      }
    }
  }
  if (schedules_.front().blocks() == 1) {
    note_busy_steps();
  }
}

Duration Ranks::run() {
  for (RankState& rank : ranks_) {
    prepare(rank);
  }
  world_.run_until(Instant::max());
  if (running_ > 0) {
    throw std::logic_error("the collective's schedule left a rank waiting");
  }
  return end_.time_since_epoch();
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
Duration Ranks::moving_time(const Slot& slot, Bytes sent) const {
  const Rate bulk = slot.reduces ? profile_.reduce_rate : profile_.copy_rate;
  const Rate rate = setup_.cell.protocol == Protocol::bulk ? bulk : profile_.low_latency_rate;
  return profile_.on_gpu ? rate.time_for(std::max(slot.received, sent))
                         : scaled(rate.time_for(slot.received), 1 / setup_.platform.cpu.fast_speed);
}

Instant Ranks::book(const Slot& slot, Duration work) {
  job_.reset(1, world_.now());
  (profile_.on_gpu ? kernels_[lane_index(slot.rank, slot.channel)] : network_.thread_of(slot.rank))
      .pass(job_, work);
  return job_.last();
}

void Ranks::prepare(RankState& rank) {
  const Instant computed = setup_.cell.overlap ? Instant{series_.compute * (rank.launched + 1)}
                                               : world_.now() + series_.compute;
  world_.at(std::max(computed, world_.now()) + profile_.launch_cost,
            Callback::to<&RankState::launch>(&rank));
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
    world_.at(has_data ? book(slot, profile_.step_cost + moving_time(slot, {}))
                       : std::max(slot.work_end, world_.now()),
              Callback::to<&Slot::finish>(&slot));
    return;
  }
  schedule.fill(slot.rank, slot.step, step_);
  const Bytes sent = size_of(step_.sends, series_.block);
  const Duration moving = moving_time(slot, sent);
  const bool fences = sent > Bytes{} && setup_.cell.protocol == Protocol::bulk;
  const bool is_idle = sent + slot.received == Bytes{};
  slot.work_end =
      is_idle
          ? world_.now()
          : book(slot, profile_.step_cost + (fences ? profile_.fence_cost : Duration{}) + moving);
  slot.received = size_of(step_.receives, series_.block);
  slot.reduces = step_.reduces;
  slot.missing = std::ssize(step_.receives);
  world_.at(slot.work_end - moving, Callback::to<&Slot::post>(&slot));
}

void Ranks::post(Slot& slot) {
  schedules_[static_cast<std::size_t>(slot.channel)].fill(slot.rank, slot.step, step_);
  const Count flags = setup_.cell.protocol == Protocol::low_latency ? 2 : 1;
  const Duration each =
      (slot.work_end - world_.now()) / std::max<Count>(1, std::ssize(step_.sends));
  Instant written = world_.now();
  for (const Transfer& send : step_.sends) {
    // A kernel's stores cross NVLink as it makes them. The NIC gets only whole messages.
    const Instant ready = network_.share_a_host(slot.rank, send.peer) ? written : written + each;
    network_.send({slot.rank, narrow(send.peer), slot.channel, narrow(slot.step), slot.round,
                   series_.block * (send.blocks * flags), ready});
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
  if (--rank.unfinished > 0) {
    fill_slots(slot.rank, slot.channel);
  } else if (rank.launched < series_.collectives) {
    prepare(rank);
  } else {
    --running_;
    end_ = world_.now();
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
