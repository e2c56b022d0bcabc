#include <limits>
#include <queue>

#include "model/base/draws.h"
#include "model/network/topology.h"

namespace wiretwin {
namespace {

constexpr Count kNoStub = -1;
/// Passing through a host counts for more than any path of switches.
constexpr Count kHostCost = 1 << 16;
/// At four bytes each. Beyond this the tables are dropped, and made again when needed.
constexpr std::size_t kMostTableEntries = 32 << 20;

std::size_t at(Count index) { return static_cast<std::size_t>(index); }

std::uint64_t mixed(std::uint64_t value) { return Draws(value).next(); }

/// Each node hashes differently, or all of one hop's flows would choose alike at the next.
Count pick(std::uint64_t hash, Count node, Count choices) {
  return Draws(hash + static_cast<std::uint64_t>(node)).below(choices);
}

}  // namespace

Router::Router(const Topology& topology, const std::set<Count>& down) : topology_(topology) {
  if (topology.shape != Topology::Shape::file && topology.shape != Topology::Shape::fat_tree) {
    return;
  }
  std::vector<std::vector<Count>> links_from(topology.names.size());
  for (Count link = 0; link < topology.links(); ++link) {
    if (!down.contains(link / 2)) {
      links_from[at(topology.source_of(link))].push_back(link);
    }
  }
  for (const std::vector<Count>& links : links_from) {
    const bool is_stub = !topology.is_switch(std::ssize(stub_link_)) && links.size() == 1 &&
                         links_from[at(topology.target_of(links[0]))].size() > 1;
    stub_link_.push_back(is_stub ? links[0] : kNoStub);
    place_.push_back(onward_.size());
    if (!is_stub) {
      onward_.push_back(links);
    }
  }
  for (std::vector<Count>& links : onward_) {
    std::erase_if(links,
                  [&](Count link) { return stub_link_[at(topology.target_of(link))] != kNoStub; });
  }
  tables_.resize(onward_.size());
}

std::span<const Count> Router::route(Count from, Count to, std::uint64_t flow) {
  path_.clear();
  if (from == to) {
    return path_;
  }
  const std::uint64_t hash =
      mixed(flow) ^ mixed(static_cast<std::uint64_t>((from << 32) + to) << 1);
  switch (topology_.shape) {
    case Topology::Shape::direct:
    case Topology::Shape::ring:
      route_ring(from, to, hash);
      break;
    case Topology::Shape::one_switch:
    case Topology::Shape::leaf_spine:
      route_leaf_spine(from, to, hash);
      break;
    case Topology::Shape::file:
    case Topology::Shape::fat_tree:
      route_by_table(from, to, hash);
      break;
  }
  return path_;
}

void Router::route_ring(Count from, Count to, std::uint64_t hash) {
  const Count hosts = topology_.hosts;
  if (hosts == 2) {
    path_.push_back(from);
    return;
  }
  const Count ahead = (to - from + hosts) % hosts;
  const bool forwards = 2 * ahead == hosts ? pick(hash, from, 2) == 0 : 2 * ahead < hosts;
  for (Count node = from; node != to; node = topology_.target_of(path_.back())) {
    path_.push_back(forwards ? 2 * node : 2 * ((node + hosts - 1) % hosts) + 1);
  }
}

void Router::route_leaf_spine(Count from, Count to, std::uint64_t hash) {
  const Count up = topology_.cables[at(from)].b;
  const Count down = topology_.cables[at(to)].b;
  path_.push_back(2 * from);
  if (up != down) {
    const Count spine = pick(hash, up, topology_.spines);
    const auto cable_from = [&](Count leaf) {
      return topology_.hosts + (leaf - topology_.hosts) * topology_.spines + spine;
    };
    path_.push_back(2 * cable_from(up));
    path_.push_back(2 * cable_from(down) + 1);
  }
  path_.push_back(2 * to + 1);
}

void Router::route_by_table(Count from, Count to, std::uint64_t hash) {
  Count node = from;
  const auto follow = [&](Count link) {
    path_.push_back(link);
    node = topology_.target_of(link);
  };
  if (stub_link_[at(from)] != kNoStub) {
    follow(stub_link_[at(from)]);
  }
  const Count last = stub_link_[at(to)];
  const Count goal = last == kNoStub ? to : topology_.target_of(last);
  const Table& table = table_for(goal);
  while (node != goal) {
    const Count first = table.first[place_[at(node)]];
    const Count choices = table.first[place_[at(node)] + 1] - first;
    if (choices == 0) {
      path_.clear();
      return;
    }
    follow(table.links[at(first + pick(hash, node, choices))]);
  }
  if (last != kNoStub) {
    follow(last ^ 1);
  }
}

const Router::Table& Router::table_for(Count node) {
  const std::size_t goal = place_[at(node)];
  if (!tables_[goal].first.empty()) {
    return tables_[goal];
  }
  if (table_entries_ > kMostTableEntries) {
    tables_ = std::vector<Table>(tables_.size());
    table_entries_ = 0;
  }
  const auto far_end = [&](Count link) { return place_[at(topology_.target_of(link))]; };
  const auto cost_of = [&](Count link) {
    return topology_.is_switch(topology_.source_of(link)) ? 1 : kHostCost;
  };

  // Dijkstra's search, backwards from the goal.
  std::vector<Count> distance(onward_.size(), std::numeric_limits<Count>::max());
  using Reached = std::pair<Count, std::size_t>;
  std::priority_queue<Reached, std::vector<Reached>, std::greater<>> frontier;
  frontier.emplace(distance[goal] = 0, goal);
  while (!frontier.empty()) {
    const auto [so_far, place] = frontier.top();
    frontier.pop();
    for (const Count link : onward_[place]) {
      if (const Count further = so_far + cost_of(link ^ 1); further < distance[far_end(link)]) {
        frontier.emplace(distance[far_end(link)] = further, far_end(link));
      }
    }
  }

  Table table{.first = {0}};
  for (std::size_t place = 0; place < onward_.size(); ++place) {
    for (const Count link : onward_[place]) {
      if (distance[place] - cost_of(link) == distance[far_end(link)]) {
        table.links.push_back(static_cast<std::uint32_t>(link));
      }
    }
    table.first.push_back(static_cast<std::uint32_t>(table.links.size()));
  }
  table_entries_ += table.first.capacity() + table.links.capacity();
  return tables_[goal] = std::move(table);
}

}  // namespace wiretwin
