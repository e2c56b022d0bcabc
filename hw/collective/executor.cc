#include "hw/collective/executor.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

namespace wiretwin::hw {

Executor::Executor(const RankProgram& program, Mesh& mesh, std::span<float> memory)
    : program_(program),
      mesh_(mesh),
      memory_(memory),
      unsent_(program.routes.size()),
      parts_before_(-program.parts) {
  for (const std::vector<Step>& steps : program.channels) {
    const Count first = std::ssize(channels_);
    const Count parts = ceil_div(program.parts - first, std::ssize(program.channels));
    const auto places = static_cast<std::size_t>(std::min(program.window, parts));
    channels_.push_back({steps, std::vector<Part>(places), first, parts, parts, parts});
  }
}

void Executor::start() {
  parts_before_ += program_.parts;
  for (ChannelState& channel : channels_) {
    channel.oldest = channel.next = 0;
  }
}

bool Executor::advance() {
  bool has_moved = false;
  for (std::size_t route = 0; route < unsent_.size(); ++route) {
    has_moved = (!program_.routes[route].sends && receive(route)) || has_moved;
  }
  for (ChannelState& channel : channels_) {
    has_moved = slide(channel) || has_moved;
  }
  for (std::size_t route = 0; route < unsent_.size(); ++route) {
    has_moved = send(route) || has_moved;
  }
  return has_moved;
}

bool Executor::is_done() const {
  return std::ranges::all_of(channels_,
                             [](const ChannelState& each) { return each.oldest == each.parts; }) &&
         mesh_.is_flushed();
}

std::string Executor::activity() const {
  for (std::size_t route = 0; route < unsent_.size(); ++route) {
    if (!unsent_[route].empty()) {
      return program_.routes[route].activity();
    }
  }
  for (const ChannelState& channel : channels_) {
    for (const Part& part : channel.window) {
      if (part.awaited > 0 && channel.steps[part.step].receives.size() == 1) {
        const Count route = channel.steps[part.step].receives.front().peer;
        return program_.routes[static_cast<std::size_t>(route)].activity();
      }
    }
  }
  return "running";
}

bool Executor::send(std::size_t route) {
  std::deque<Unsent>& queue = unsent_[route];
  const std::size_t before = queue.size();
  while (!queue.empty() && mesh_.send(program_.first_route + route, queue.front().piece)) {
    --queue.front().part->unsent;
    queue.pop_front();
  }
  return queue.size() < before;
}

bool Executor::receive(std::size_t route) {
  // The one channel of the barrier has a number beyond the work's.
  ChannelState& channel =
      channels_[static_cast<std::size_t>(program_.routes[route].channel) % channels_.size()];
  const std::optional<Piece> piece =
      channel.oldest < channel.next ? mesh_.peek(program_.first_route + route) : std::nullopt;
  if (!piece) {
    return false;
  }
  if (piece->label.part < parts_before_) {
    reject(route);
  }
  const Count index = piece->label.part - parts_before_;
  const Count number = index / std::ssize(channels_);
  if (index >= program_.parts || number >= channel.next) {
    return false;
  }
  Part& part = channel.part(number);
  if (part.index != index || std::cmp_less(piece->label.step, part.step) ||
      piece->label.step >= std::ssize(channel.steps)) {
    reject(route);
  }
  if (std::cmp_greater(piece->label.step, part.step)) {
    Early& early = part.early.emplace_back(Early{route, piece->label});
    if (!spares_.empty()) {
      early.values = std::move(spares_.back());
      spares_.pop_back();
    }
    early.values.assign(piece->values.begin(), piece->values.end());
  } else {
    apply(channel.steps[part.step], part, route, *piece);
    if (part.awaited == 0) {
      ++part.step;
      enter_steps(channel, part);
    }
  }
  mesh_.release(program_.first_route + route);
  return true;
}

bool Executor::slide(ChannelState& channel) {
  const Count before = channel.oldest + channel.next;
  for (; channel.oldest < channel.next; ++channel.oldest) {
    const Part& part = channel.part(channel.oldest);
    if (part.step < channel.steps.size() || part.unsent > 0) {
      break;
    }
    keep_own_blocks(part);
  }
  for (; channel.next < std::min(channel.parts, channel.oldest + program_.window); ++channel.next) {
    Part& part = channel.part(channel.next);
    part.index = channel.first + channel.next * std::ssize(channels_);
    part.step = 0;
    part.is_written.assign(static_cast<std::size_t>(program_.blocks), false);
    enter_steps(channel, part);
  }
  return channel.oldest + channel.next > before;
}

// A send names its values, and does not copy them. No schedule changes a block that it has sent
// before the block has reached its peer, for what replaces it is made of it.
void Executor::enter_steps(const ChannelState& channel, Part& part) {
  for (; part.step < channel.steps.size(); ++part.step) {
    const Step& step = channel.steps[part.step];
    for (const Transfer& transfer : step.sends) {
      for (std::int32_t block = 0; block < transfer.blocks; ++block, ++part.unsent) {
        const BlockHeader label{parts_before_ + part.index, static_cast<std::int32_t>(part.step),
                                block};
        unsent_[static_cast<std::size_t>(transfer.peer)].push_back(
            {{label, current(part, block_of(transfer, block))}, &part});
      }
    }
    for (const Transfer& transfer : step.receives) {
      part.awaited += transfer.blocks;
    }
    take_early(step, part);
    if (part.awaited > 0) {
      return;
    }
  }
}

void Executor::take_early(const Step& step, Part& part) {
  const auto due = std::ranges::partition(part.early, [&](const Early& early) {
    return std::cmp_not_equal(early.label.step, part.step);
  });
  for (Early& early : due) {
    apply(step, part, early.route, {early.label, early.values});
    spares_.push_back(std::move(early.values));
  }
  part.early.erase(due.begin(), due.end());
}

void Executor::apply(const Step& step, Part& part, std::size_t route, const Piece& piece) {
  const auto transfer =
      std::ranges::find(step.receives, static_cast<Count>(route), &Transfer::peer);
  if (transfer == step.receives.end() || piece.label.block < 0 ||
      piece.label.block >= transfer->blocks || part.awaited == 0) {
    reject(route);
  }
  const Count block = block_of(*transfer, piece.label.block);
  const auto result = output().subspan(program_.offset(part.index, block)).begin();
  if (step.reduces) {
    std::ranges::transform(current(part, block), piece.values, result, std::plus());
  } else {
    std::ranges::copy(piece.values, result);
  }
  part.is_written[static_cast<std::size_t>(block)] = true;
  --part.awaited;
}

void Executor::keep_own_blocks(const Part& part) {
  if (program_.collective == Collective::reduce_scatter ||
      program_.collective == Collective::reduce) {
    return;
  }
  for (Count block = 0; block < program_.blocks; ++block) {
    if (!part.is_written[static_cast<std::size_t>(block)]) {
      std::ranges::copy(current(part, block),
                        output().subspan(program_.offset(part.index, block)).begin());
    }
  }
}

Count Executor::block_of(const Transfer& transfer, Count index) const {
  return (transfer.first + index * transfer.stride) % program_.blocks;
}

std::span<const float> Executor::current(const Part& part, Count block) const {
  return (part.is_written[static_cast<std::size_t>(block)] ? output() : input())
      .subspan(program_.offset(part.index, block), program_.block_values);
}

void Executor::reject(std::size_t route) const {
  throw std::runtime_error(fmt::format("{}: a message came that the schedule does not have",
                                       program_.routes[route].activity()));
}

}  // namespace wiretwin::hw
