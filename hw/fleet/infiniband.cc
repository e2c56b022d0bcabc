#include "hw/fleet/infiniband.h"

#include <fmt/format.h>

#include <charconv>
#include <cstdint>
#include <map>
#include <optional>
#include <set>

#include "hw/control/hosts/host_file.h"
#include "model/base/text.h"

namespace wiretwin::hw {
namespace {

using Guid = std::uint64_t;
using NodeIndices = std::vector<std::size_t>;

constexpr std::string_view kHostWord = "VM_hostname";

/// The tools print them with and without `0x` and leading zeros.
std::optional<Guid> guid_in(std::string_view text) {
  text = trimmed(text);
  text.remove_prefix(text.starts_with("0x") ? 2 : 0);
  Guid guid = 0;
  const char* const last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, guid, 16);
  return error == std::errc() && end == last ? std::optional(guid) : std::nullopt;
}

/// Empty if either is missing.
std::string_view between(std::string_view text, char open, char close) {
  const std::size_t begin = text.find(open);
  const std::size_t end = begin == std::string_view::npos ? begin : text.find(close, begin + 1);
  return end == std::string_view::npos ? "" : text.substr(begin + 1, end - begin - 1);
}

/// Switches and adapters, and the cables between them.
class Fabric {
 public:
  explicit Fabric(const TextFile& file) {
    std::optional<std::size_t> current;
    std::optional<Guid> system;
    for (const ListedLine& line : lines_of(file)) {
      const std::string_view text = line.text;
      const std::string_view kind = text.substr(0, text.find_first_of(" \t"));
      if (text.starts_with("sysimgguid=")) {
        system = guid_in(text.substr(text.find('=') + 1));
      } else if (kind == "Switch" || kind == "Ca" || kind == "Rt") {
        current = node_in(line);
        if (system && kind == "Ca") {
          adapters_[*system].push_back(*current);
        }
        system.reset();
      } else if (text.starts_with('[') && current) {
        add_cable(*current, line);
      }
    }
    if (adapters_.empty()) {
      throw InputError({file.name}, "it lists no adapter; expected the output of ibnetdiscover");
    }
  }

  /// Those that have it as their own GUID, their system's or a port's.
  NodeIndices adapters_with(Guid guid) const {
    const auto found = adapters_.find(guid);
    return found == adapters_.end() ? NodeIndices{} : found->second;
  }

  /// For each node, the cables to the nearest of `starts`, or -1.
  std::vector<Count> distances_from(const NodeIndices& starts) const {
    std::vector<Count> distances(nodes_.size(), -1);
    for (const std::size_t start : starts) {
      distances[start] = 0;
    }
    NodeIndices reached = starts;
    for (std::size_t i = 0; i < reached.size(); ++i) {
      const std::size_t from = reached[i];
      for (const std::size_t next : nodes_[from].neighbours) {
        if (distances[next] < 0) {
          distances[next] = distances[from] + 1;
          if (!nodes_[next].is_adapter) {
            reached.push_back(next);
          }
        }
      }
    }
    return distances;
  }

 private:
  struct FabricNode {
    bool is_adapter = false;  ///< It forwards nothing.
    NodeIndices neighbours;
  };

  std::size_t node_in(const ListedLine& line) {
    const std::string id(between(line.text, '"', '"'));
    const std::optional<Guid> guid = id.size() > 2 ? guid_in(id.substr(2)) : std::nullopt;
    if (!guid) {
      throw InputError(line.where, "expected a node such as \"S-0002c90300001234\"");
    }
    const auto [known, is_new] = numbers_.emplace(id, nodes_.size());
    if (is_new) {
      nodes_.push_back({.is_adapter = id.starts_with("H-")});
      if (nodes_.back().is_adapter) {
        adapters_[*guid].push_back(known->second);
      }
    }
    return known->second;
  }

  void add_cable(std::size_t from, const ListedLine& line) {
    const std::size_t to = node_in(line);
    nodes_[from].neighbours.push_back(to);
    nodes_[to].neighbours.push_back(from);
    // On either end's line, only an adapter's port has a GUID.
    if (const std::optional<Guid> port = guid_in(between(line.text, '(', ')'))) {
      adapters_[*port].push_back(nodes_[from].is_adapter ? from : to);
    }
  }

  std::vector<FabricNode> nodes_;
  std::map<std::string, std::size_t> numbers_;
  std::map<Guid, NodeIndices> adapters_;
};

std::map<std::string, std::set<Guid>> read_guids(const TextFile& file) {
  std::map<std::string, std::set<Guid>> guids;
  std::set<Guid>* host = nullptr;
  for (const ListedLine& line : lines_of(file)) {
    const std::string_view text = line.text;
    const std::size_t label = text.find("GUID:");
    if (text.starts_with(kHostWord)) {
      host = &guids[std::string(trimmed(text.substr(kHostWord.size())))];
    } else if (const std::optional<Guid> guid =
                   guid_in(label == std::string_view::npos ? text : text.substr(label + 5));
               guid && host != nullptr) {
      host->insert(*guid);
    }
  }
  if (guids.empty()) {
    throw InputError({file.name}, "it names no host; expected `VM_hostname NAME`, then its GUIDs");
  }
  return guids;
}

/// -1 if there is no way.
Count nearest_of(const NodeIndices& adapters, const std::vector<Count>& distances) {
  Count least = -1;
  for (const std::size_t adapter : adapters) {
    if (distances[adapter] >= 0 && (least < 0 || distances[adapter] < least)) {
      least = distances[adapter];
    }
  }
  return least;
}

Rounds pair_up(const std::vector<NodeIndices>& hosts, const Fabric& fabric, Distances wanted) {
  std::map<Count, Round> by_distance;
  std::set<std::pair<Count, std::size_t>> taken;
  for (std::size_t server = 0; server < hosts.size(); ++server) {
    const std::vector<Count> distances = fabric.distances_from(hosts[server]);
    for (std::size_t client = server + 1; client < hosts.size(); ++client) {
      const Count distance = nearest_of(hosts[client], distances);
      if (distance >= wanted.least && distance <= wanted.most &&
          !taken.contains({distance, server}) && !taken.contains({distance, client})) {
        taken.insert({{distance, server}, {distance, client}});
        by_distance[distance].push_back({server, client});
      }
    }
  }
  Rounds rounds;
  for (const auto& [distance, round] : by_distance) {
    rounds.push_back(round);
  }
  return rounds;
}

}  // namespace

RoundsByDistance rounds_by_distance(const std::vector<std::string>& hosts, const FabricFiles& files,
                                    Distances distances) {
  const Fabric fabric(files.ibnetdiscover);
  std::map<std::string, std::set<Guid>> guids = read_guids(files.ibstat);
  RoundsByDistance result;
  std::vector<NodeIndices> adapters;
  for (const std::string& host : hosts) {
    NodeIndices& own = adapters.emplace_back();
    for (const Guid guid : guids[host]) {
      const NodeIndices found = fabric.adapters_with(guid);
      own.insert(own.end(), found.begin(), found.end());
    }
    if (own.empty()) {
      const TextFile& lacking = guids[host].empty() ? files.ibstat : files.ibnetdiscover;
      result.warnings.push_back(fmt::format("{} has no GUID of {}, which is left out",
                                            printable(lacking.name), in_quotes(host)));
    }
  }
  result.rounds = hosts.size() == 1 ? pair_wise(1) : pair_up(adapters, fabric, distances);
  if (result.rounds.empty()) {
    throw InputError(fmt::format("no two hosts are {} to {} cables apart{}", distances.least,
                                 distances.most,
                                 result.warnings.empty() ? "" : "; " + result.warnings.front()));
  }
  return result;
}

}  // namespace wiretwin::hw
