#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "model/base/text.h"
#include "model/base/yaml_tree.h"
#include "model/network/topology.h"
#include "model/scenario/settings.h"

namespace wiretwin {
namespace {

constexpr Count kMostHosts = 4096;
constexpr Count kMostSwitches = 1024;
constexpr Count kMostCables = 16384;
constexpr Count kMostEvents = 10'000;
constexpr Domain kEventTime = Domain::real(0, 86400, Unit::seconds);

void check_keys(const YamlNode& map, const std::vector<std::string_view>& keys) {
  for (const YamlNode& entry : map.children) {
    if (std::ranges::count(keys, entry.name) == 0) {
      throw InputError(entry.where,
                       fmt::format("{} has no meaning in a topology here; {}",
                                   in_quotes(entry.name), suggestion(entry.name, keys)));
    }
  }
}

/// None if the key is absent or left empty.
std::span<const YamlNode> items_of(const YamlNode& root, std::string_view key, Count most,
                                   std::string_view example) {
  const YamlNode* const list = root.find(key);
  if (list == nullptr || (list->kind == YamlNode::Kind::scalar && list->text.empty())) {
    return {};
  }
  if (list->kind != YamlNode::Kind::list) {
    throw InputError(list->where, fmt::format("{}: expected a list, such as `{}`", key, example));
  }
  if (std::ssize(list->children) > most) {
    throw InputError(list->where, fmt::format("{}: {} are listed; the limit is {}", key,
                                              list->children.size(), most));
  }
  return list->children;
}

class TopologyReader {
 public:
  explicit TopologyReader(const TextFile& file) : root_(read_yaml(file)) {
    topology_.path = file.name;
  }

  Topology read() {
    check_keys(root_, {"hosts", "switches", "cables", "events", "name", "description"});
    for (const YamlNode& host : items_of(root_, "hosts", kMostHosts, "[a, b, c]")) {
      add_host(host);
    }
    topology_.hosts = std::ssize(topology_.names);
    if (topology_.hosts < 2) {
      throw InputError({topology_.path},
                       "a topology needs two hosts or more, as in `hosts: [a, b]`");
    }
    for (const YamlNode& node : items_of(root_, "switches", kMostSwitches, "[left, right]")) {
      add_node(node);
    }
    for (const YamlNode& cable : items_of(root_, "cables", kMostCables, "- [a, b]")) {
      add_cable(cable);
    }
    check_connected();
    for (const YamlNode& event :
         items_of(root_, "events", kMostEvents, "- {at_s: 0.01, cable: [a, top], gbps: 0}")) {
      add_event(event);
    }
    std::ranges::stable_sort(topology_.events, {}, &Topology::Event::time);
    return std::move(topology_);
  }

 private:
  static std::string name_in(const YamlNode& node) {
    if (node.kind != YamlNode::Kind::scalar || trimmed(node.text).empty()) {
      throw InputError(node.where, "expected the name of a host or a switch");
    }
    return printable(trimmed(node.text));
  }

  void add_node(const YamlNode& node) {
    const std::string name = name_in(node);
    if (!index_.emplace(name, std::ssize(places_)).second) {
      throw InputError(node.where, fmt::format("{} is named twice; keep one", in_quotes(name)));
    }
    topology_.names.push_back(name);
    places_.push_back(node.where);
  }

  void add_host(const YamlNode& node) {
    if (node.kind != YamlNode::Kind::map) {
      add_node(node);
      return;
    }
    if (node.find("name") == nullptr) {
      throw InputError(node.where, "a host is a name, or `{name: a, platform: fpga}`");
    }
    check_keys(node, {"name", "platform"});
    if (const YamlNode* const platform = node.find("platform")) {
      const Value name = located(
          platform->where, [&] { return setting_named("platform").parse(platform->scalar()); });
      topology_.platforms[std::ssize(places_)] = {found_beside(topology_.path, to_text(name)),
                                                  platform->where};
    }
    add_node(*node.find("name"));
  }

  static double number_in(const YamlNode& node, const Domain& domain) {
    return std::get<double>(
        located(node.where, [&] { return domain.parse(node.name, node.scalar()); }));
  }

  Count node_named(const YamlNode& node) const {
    const std::string name = name_in(node);
    const auto found = index_.find(name);
    if (found == index_.end()) {
      const auto near = nearest_name(name, {topology_.names.begin(), topology_.names.end()});
      throw InputError(
          node.where, fmt::format("{} is not among `hosts` or `switches`{}", in_quotes(name),
                                  near ? fmt::format("; did you mean {}?", in_quotes(*near)) : ""));
    }
    return found->second;
  }

  void add_cable(const YamlNode& node) {
    Topology::Cable cable;
    if (node.kind == YamlNode::Kind::map) {
      check_keys(node, {"from", "to", "gbps"});
    }
    if (node.kind == YamlNode::Kind::list && node.children.size() == 2) {
      cable = {node_named(node.children[0]), node_named(node.children[1])};
    } else if (node.find("from") != nullptr && node.find("to") != nullptr) {
      cable = {node_named(*node.find("from")), node_named(*node.find("to"))};
    } else {
      throw InputError(node.where, "a cable is `[a, b]`, or `{from: a, to: b, gbps: 100}`");
    }
    if (const YamlNode* const rate = node.find("gbps")) {
      cable.rate = Rate::gbps(number_in(*rate, setting_named("link_gbps").domain));
    }
    if (cable.a == cable.b) {
      throw InputError(node.where, "this cable's ends are the same; name two");
    }
    topology_.cables.push_back(cable);
  }

  /// By its ends, or by its place in `cables`.
  Count cable_named(const YamlNode& node) const {
    const std::vector<Topology::Cable>& cables = topology_.cables;
    if (node.kind == YamlNode::Kind::scalar &&
        node.text.find_first_not_of("0123456789") == std::string::npos) {
      return static_cast<Count>(
                 number_in(node, Domain::whole(1, static_cast<double>(cables.size())))) -
             1;
    }
    if (node.kind != YamlNode::Kind::list || node.children.size() != 2) {
      throw InputError(node.where, "cable: expected its two ends, such as `[a, top]`");
    }
    const Count a = node_named(node.children[0]);
    const Count b = node_named(node.children[1]);
    const auto joins = [&](const Topology::Cable& cable) {
      return std::minmax(cable.a, cable.b) == std::minmax(a, b);
    };
    const Count first = std::ranges::find_if(cables, joins) - cables.begin();
    if (const Count found = std::ranges::count_if(cables, joins); found != 1) {
      const std::string ends = fmt::format("{} and {}", in_quotes(node.children[0].text),
                                           in_quotes(node.children[1].text));
      throw InputError(
          node.where,
          found == 0
              ? fmt::format("no cable joins {}; name one of `cables`", ends)
              : fmt::format(
                    "{} cables join {}; name one by its place in `cables`, such as `cable: {}`",
                    found, ends, first + 1));
    }
    return first;
  }

  void add_event(const YamlNode& node) {
    if (node.kind == YamlNode::Kind::map) {
      check_keys(node, {"at_s", "cable", "gbps"});
    }
    if (node.kind != YamlNode::Kind::map || node.children.size() != 3) {
      throw InputError(node.where,
                       "an event is `{at_s: 0.01, cable: [a, top], gbps: 0}`, with all three keys");
    }
    Domain rates = setting_named("link_gbps").domain;
    rates.or_zero = true;
    topology_.events.push_back({from_seconds(number_in(*node.find("at_s"), kEventTime)),
                                cable_named(*node.find("cable")),
                                Rate::gbps(number_in(*node.find("gbps"), rates))});
  }

  void check_connected() const {
    std::vector<std::size_t> parent(places_.size());
    std::iota(parent.begin(), parent.end(), 0);
    const auto island_of = [&](Count node) {
      auto place = static_cast<std::size_t>(node);
      while (parent[place] != place) {
        place = parent[place] = parent[parent[place]];
      }
      return place;
    };
    for (const Topology::Cable& cable : topology_.cables) {
      const std::size_t island = island_of(cable.b);
      parent[island_of(cable.a)] = island;
    }
    for (std::size_t node = 1; node < parent.size(); ++node) {
      if (island_of(static_cast<Count>(node)) != island_of(0)) {
        throw InputError(places_[node], fmt::format("no cables lead from {} to {}; add one",
                                                    in_quotes(topology_.names[0]),
                                                    in_quotes(topology_.names[node])));
      }
    }
  }

  YamlNode root_;
  Topology topology_;
  std::map<std::string, Count> index_;
  std::vector<Location> places_;
};

}  // namespace

Topology read_topology(const TextFile& file) { return TopologyReader(file).read(); }

}  // namespace wiretwin
