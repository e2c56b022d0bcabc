#include "model/workload/schedule.h"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace wiretwin {
namespace {

Count modulo(Count position, Count size) { return (position % size + size) % size; }

Count bits_of(Count number) {
  return static_cast<Count>(std::bit_width(static_cast<std::uint64_t>(number)));
}

/// Ranks that run one phase together: `first`, `first + stride` and so on. Member `i` owns the
/// blocks of `share`, moved on by `i * stride`.
struct RankGroup {
  Count rank_at(Count member) const { return first + modulo(member, size) * stride; }
  Transfer blocks_of(Count owner, Count peer) const {
    return {rank_at(peer), share.first + modulo(owner, size) * stride, share.blocks, share.stride};
  }

  /// Counts hosts and places in them apart, so that at any distance each member has another peer.
  Count ahead(Count distance) const {
    return modulo(me / per_host + distance / per_host, size / per_host) * per_host +
           modulo(me + distance, per_host);
  }

  Count first;
  Count stride;
  Count size;
  Count me;
  Transfer share;
  Count per_host = 1;
};

/// Each member starts with its next, so that no receiver is everyone's first.
void exchange(const RankGroup& group, bool reduces, Step& step) {
  step.reduces = reduces;
  for (Count distance = 1; distance < group.size; ++distance) {
    const Count to = group.ahead(distance);
    const Count from = group.ahead(-distance);
    step.sends.push_back(group.blocks_of(reduces ? to : group.me, to));
    step.receives.push_back(group.blocks_of(reduces ? group.me : from, from));
  }
}

/// The first member hands every other its share.
void scatter(const RankGroup& group, Step& step) {
  for (Count to = 1; to < group.size && group.me == 0; ++to) {
    step.sends.push_back(group.blocks_of(to, to));
  }
  if (group.me > 0) {
    step.receives.push_back(group.blocks_of(group.me, 0));
  }
}

/// A rank's host, and its place there counted from the rank that the channel enters by.
struct RankLocation {
  RankLocation(const Schedule& schedule, Count rank)
      : per_host(schedule.ranks_per_host),
        hosts(schedule.ranks / per_host),
        entry(schedule.channel % per_host),
        has_root(is_rooted(schedule.collective)),
        host(rank / per_host),
        place(modulo(rank - entry_of(host), per_host)) {}

  /// The root is rank 0 on every channel.
  Count entry_of(Count on_host) const { return has_root && on_host == 0 ? 0 : entry; }
  Count rank_at(Count on_host, Count at_place) const {
    return on_host * per_host + (at_place + entry_of(on_host)) % per_host;
  }
  /// The rank that many places further round the ring.
  Count ahead(Count distance) const {
    const Count position = modulo(host * per_host + place + distance, hosts * per_host);
    return rank_at(position / per_host, position % per_host);
  }

  Count per_host;
  Count hosts;
  Count entry;
  bool has_root;
  Count host;
  Count place;
};

void fill_ring(const Schedule& schedule, Count rank, Count index, Step& step) {
  const RankLocation location(schedule, rank);
  const Count hops = schedule.ranks - 1;
  if (schedule.collective == Collective::sendrecv) {
    step.sends.push_back({modulo(rank + 1, schedule.ranks)});
    step.receives.push_back({modulo(rank - 1, schedule.ranks)});
    return;
  }
  if (location.has_root) {
    // A reduce starts just past the root, and comes round to it.
    step.reduces = schedule.collective == Collective::reduce;
    const Count position =
        modulo(location.host * location.per_host + location.place - (step.reduces ? 1 : 0),
               schedule.ranks);
    if (index == position) {
      step.sends.push_back({location.ahead(1)});
    } else if (index + 1 == position) {
      step.receives.push_back({location.ahead(-1)});
    }
    return;
  }
  step.reduces = schedule.collective != Collective::all_gather && index < hops;
  const Count behind = index % hops + (step.reduces ? 1 : 0);
  step.sends.push_back({location.ahead(1), location.ahead(-behind)});
  step.receives.push_back({location.ahead(-1), location.ahead(-behind - 1)});
}

/// Host 0 is the root, and a host's parent is the nearest with one more trailing zero bit. Odd
/// hosts are thus leaves; every other channel shifts the hosts by one, so that even ones are.
class HostTree {
 public:
  /// The channels take that many NICs of a host in turn.
  HostTree(Count channel, Count nics, const RankLocation& location)
      : hosts_(location.hosts),
        shift_(location.has_root ? 0 : parity_of(channel, nics)),
        node_(modulo(location.host - shift_, hosts_)) {}

  static Count levels(Count hosts) { return bits_of(hosts - 1); }

  /// Messages from children meet their parent in the step of the child's level. They pass between
  /// ranks with the same place.
  void fill(const RankLocation& location, Count level, bool upwards, Count block,
            Step& step) const {
    const auto transfer = [&](Count node) {
      return Transfer{location.rank_at((node + shift_) % hosts_, location.place), block};
    };
    const Count bit = Count{1} << level;
    if ((node_ & -node_) == bit) {
      (upwards ? step.sends : step.receives).push_back(transfer(parent_of(node_)));
    }
    for (const Count child : {node_ - bit, node_ + bit}) {
      if (child > 0 && child < hosts_ && (child & -child) == bit && parent_of(child) == node_) {
        (upwards ? step.receives : step.sends).push_back(transfer(child));
      }
    }
  }

 private:
  /// Alternates, in such a way that each rail and each of a host's NICs serves both trees.
  static Count parity_of(Count channel, Count nics) {
    return (channel + channel / std::max<Count>(2, nics)) % 2;
  }

  Count parent_of(Count node) const {
    const Count bit = node & -node;
    const Count above = (node ^ bit) | (bit << 1);
    return above < hosts_ ? above : node ^ bit;
  }

  Count hosts_;
  Count shift_;
  Count node_;
};

Count tree_height(const Schedule& schedule) {
  return schedule.ranks_per_host - 1 + HostTree::levels(schedule.ranks / schedule.ranks_per_host);
}

/// A chain inside each host, and a binary tree of hosts.
void fill_tree(const Schedule& schedule, Count rank, Count index, Step& step) {
  const RankLocation location(schedule, rank);
  const Count height = tree_height(schedule);
  const bool upwards = adds_up(schedule.collective) && index < height;
  const Count level = upwards ? index : height - 1 - index % height;
  const Count lower_place = location.per_host - 1 - level;
  step.reduces = upwards;
  if (lower_place <= 0 && location.place == 0) {
    HostTree(schedule.channel, location.per_host, location)
        .fill(location, -lower_place, upwards, 0, step);
  } else if (lower_place > 0 && location.place == lower_place) {
    (upwards ? step.sends : step.receives)
        .push_back({location.rank_at(location.host, lower_place - 1)});
  } else if (location.place == lower_place - 1) {
    (upwards ? step.receives : step.sends)
        .push_back({location.rank_at(location.host, lower_place)});
  }
}

/// The root hands each other rank a block, and those exchange them.
void fill_all_pairs_broadcast(const Schedule& schedule, Count rank, Count index, Step& step) {
  if (index == 0 && rank == 0) {
    for (Count to = 1; to < schedule.ranks; ++to) {
      step.sends.push_back({to, to - 1});
    }
  } else if (index == 0) {
    step.receives.push_back({0, rank - 1});
  } else if (rank > 0) {
    exchange({.first = 1, .stride = 1, .size = schedule.ranks - 1, .me = rank - 1}, false, step);
  }
}

void fill_all_pairs(const Schedule& schedule, Count rank, Count index, Step& step) {
  const RankGroup all{.first = 0,
                      .stride = 1,
                      .size = schedule.ranks,
                      .me = rank,
                      .per_host = schedule.ranks_per_host};
  if (schedule.collective == Collective::all_to_all) {
    exchange(all, true, step);
    step.reduces = false;
    for (Transfer& receive : step.receives) {
      receive.first = receive.peer;
    }
  } else if (schedule.collective == Collective::broadcast) {
    fill_all_pairs_broadcast(schedule, rank, index, step);
  } else {
    exchange(all, schedule.collective != Collective::all_gather && index == 0, step);
  }
}

/// All pairs inside each host, and all pairs among the ranks that have the same place in theirs.
void fill_hierarchical(const Schedule& schedule, Count rank, Count index, Step& step) {
  const Count per_host = schedule.ranks_per_host;
  const Count hosts = schedule.ranks / per_host;
  const Count place = rank % per_host;
  const RankGroup inside{rank - place, 1, per_host, place, {.blocks = hosts, .stride = per_host}};
  const RankGroup across{place, per_host, hosts, rank / per_host, {.first = place}};
  const Count phase = schedule.collective == Collective::all_gather ? index + 2 : index;
  const RankGroup& group = phase == 0 || phase == 3 ? inside : across;
  if (schedule.collective != Collective::broadcast || phase >= 2) {
    exchange(group, phase < 2, step);
  } else if (phase == 1 || rank < per_host) {
    scatter(group, step);
  }
  // A group's first member, which scattered the blocks of a broadcast, needs none of them back.
  if (schedule.collective == Collective::broadcast && phase >= 2 && group.first < per_host) {
    std::erase_if(step.sends, [&](const Transfer& send) { return send.peer == group.first; });
    if (group.me == 0) {
      step.receives.clear();
    }
  }
}

/// Each of a host's ranks adds up one block, and takes it through a tree of the hosts.
void fill_nvls_tree(const Schedule& schedule, Count rank, Count index, Step& step) {
  const RankLocation location(schedule, rank);
  const Count own = rank % location.per_host;
  const Count levels = HostTree::levels(location.hosts);
  if (index == 0 || index > 2 * levels) {
    exchange({rank - own, 1, location.per_host, own}, index == 0, step);
    return;
  }
  step.reduces = index <= levels;
  HostTree(schedule.channel, 1, location)
      .fill(location, step.reduces ? index - 1 : 2 * levels - index, step.reduces, own, step);
}

/// Every block spreads down a binomial tree from its owner, the far hops first, and those that make
/// the same hop go together. A reduce-scatter is the same backwards.
void fill_pat(const Schedule& schedule, Count rank, Count index, Step& step) {
  const Count ranks = schedule.ranks;
  step.reduces = schedule.collective == Collective::reduce_scatter;
  const Count hop = Count{1} << (step.reduces ? index : schedule.steps() - 1 - index);
  const Count blocks = ceil_div(ranks - hop, 2 * hop);
  const auto spread_by = [&](Count holder, Count peer) {
    return Transfer{modulo(peer, ranks), modulo(holder - 2 * hop * (blocks - 1), ranks), blocks,
                    2 * hop};
  };
  (step.reduces ? step.receives : step.sends).push_back(spread_by(rank, rank + hop));
  (step.reduces ? step.sends : step.receives).push_back(spread_by(rank - hop, rank - hop));
}

}  // namespace

bool has_schedule(Collective collective, Algorithm algorithm) {
  const bool is_half =
      collective == Collective::all_gather || collective == Collective::reduce_scatter;
  const bool is_whole = collective == Collective::all_reduce;
  switch (algorithm) {
    case Algorithm::ring:
      return collective != Collective::all_to_all;
    case Algorithm::tree:
      return is_whole || is_rooted(collective);
    case Algorithm::all_pairs:
      return collective != Collective::reduce && collective != Collective::sendrecv;
    case Algorithm::hierarchical:
      return is_whole || is_half || collective == Collective::broadcast;
    case Algorithm::nvls:
      return is_whole || is_half;
    case Algorithm::nvls_tree:
      return is_whole;
    case Algorithm::pat:
      break;
  }
  return is_half;
}

Count Schedule::blocks() const {
  if (algorithm == Algorithm::all_pairs && collective == Collective::broadcast) {
    return ranks - 1;
  }
  if (algorithm == Algorithm::nvls_tree) {
    return ranks_per_host;
  }
  const bool is_chain = algorithm == Algorithm::ring && is_rooted(collective);
  return is_chain || algorithm == Algorithm::tree || collective == Collective::sendrecv ? 1 : ranks;
}

Count Schedule::steps() const {
  const bool there_and_back = collective == Collective::all_reduce;
  const bool in_two_phases = there_and_back || collective == Collective::broadcast;
  switch (algorithm) {
    case Algorithm::ring:
      return (there_and_back ? 2 : 1) * (collective == Collective::sendrecv ? 1 : ranks - 1);
    case Algorithm::tree:
      return (there_and_back ? 2 : 1) * tree_height(*this);
    case Algorithm::all_pairs:
    case Algorithm::nvls:
      return in_two_phases ? 2 : 1;
    case Algorithm::nvls_tree:
      return 2 + 2 * HostTree::levels(ranks / ranks_per_host);
    case Algorithm::pat:
      return bits_of(ranks - 1);
    case Algorithm::hierarchical:
      break;
  }
  return in_two_phases ? 4 : 2;
}

void Schedule::fill(Count rank, Count index, Step& step) const {
  step.sends.clear();
  step.receives.clear();
  step.reduces = false;
  switch (algorithm) {
    case Algorithm::ring:
      fill_ring(*this, rank, index, step);
      break;
    case Algorithm::tree:
      fill_tree(*this, rank, index, step);
      break;
    case Algorithm::all_pairs:
    case Algorithm::nvls:
      fill_all_pairs(*this, rank, index, step);
      break;
    case Algorithm::nvls_tree:
      fill_nvls_tree(*this, rank, index, step);
      break;
    case Algorithm::pat:
      fill_pat(*this, rank, index, step);
      break;
    case Algorithm::hierarchical:
      fill_hierarchical(*this, rank, index, step);
      break;
  }
}

}  // namespace wiretwin
