// The defaults and checks of the settings that describe a fabric.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "model/base/text.h"
#include "model/base/yaml_tree.h"
#include "model/network/topology.h"
#include "model/scenario/setup.h"
#include "model/traffic/traffic_hosts.h"

namespace wiretwin {
namespace {

struct NamedShape {
  std::string_view name;
  Topology::Shape shape;
};

constexpr auto kShapes = std::to_array<NamedShape>({{"direct", Topology::Shape::direct},
                                                    {"ring", Topology::Shape::ring},
                                                    {"switch", Topology::Shape::one_switch},
                                                    {"leaf-spine", Topology::Shape::leaf_spine},
                                                    {"fat-tree", Topology::Shape::fat_tree}});
constexpr Count kUsualLeaf = 16;
constexpr Count kMostSpines = 256;
constexpr Count kMostUplinks = 1 << 20;

/// The first of those settings that the cell has, or nothing.
std::string first_of(const Cell& cell, std::initializer_list<std::string_view> names) {
  const auto* const found =
      std::ranges::find_if(names, [&](std::string_view name) { return has_setting(cell, name); });
  return found == names.end() ? "" : std::string(*found);
}

/// A stated setting that only a fabric has, or nothing. `pairs` is also what one cable carries.
std::string fabric_setting(const Cell& cell) {
  return has_setting(cell, "pattern") && cell.pattern != Pattern::pairs
             ? "pattern"
             : first_of(cell, {"pfc", "ecn", "flow", "hosts_per_leaf", "spines", "sender_link_gbps",
                               "traffic"});
}

void add_leaf_spine_defaults(Cell& cell, Count nics) {
  default_to(cell, "hosts_per_leaf", std::min(kUsualLeaf, ceil_div(nics, 2)));
  default_to(cell, "spines", std::min(cell.hosts_per_leaf, kMostSpines));
  const Count uplinks = ceil_div(nics, cell.hosts_per_leaf) * cell.spines;
  if (uplinks > kMostUplinks) {
    throw SettingError("spines", fmt::format("that makes {} cables to spines; the limit is {}",
                                             uplinks, kMostUplinks));
  }
}

void check_shape(const Cell& cell, Count nics) {
  const Topology::Shape shape = shape_of(cell, nics);
  if (shape == Topology::Shape::direct && nics > 2) {
    throw SettingError(
        "topology",
        fmt::format("direct is one cable, which cannot join {} NICs; use switch", nics));
  }
  if (shape == Topology::Shape::ring && nics > cell.hosts) {
    throw SettingError("topology", "a ring joins hosts of one NIC each; use switch");
  }
  if (shape == Topology::Shape::ring && has_setting(cell, "sender_link_gbps")) {
    throw SettingError("sender_link_gbps", "a ring's cables are all alike; set topology=switch");
  }
  if (shape == Topology::Shape::file && cell.topology_file->hosts != nics) {
    throw SettingError(cell.is_collective() ? "ranks" : "hosts",
                       fmt::format("{} is not the {} hosts of {}; leave it out", nics,
                                   cell.topology_file->hosts, in_quotes(cell.topology)));
  }
}

void check_flow(const Cell& cell) {
  if (has_setting(cell, "flow") && cell.flow > pattern_size(cell)) {
    throw SettingError("flow", fmt::format("{} is more than this pattern has; use at most {}",
                                           cell.flow, pattern_size(cell)));
  }
}

}  // namespace

Topology::Shape shape_of(const Cell& cell, Count nics) {
  if (cell.topology.empty()) {
    return nics > 2 ? Topology::Shape::one_switch : Topology::Shape::direct;
  }
  const NamedShape* const built_in = find_named(kShapes, cell.topology);
  return built_in != nullptr ? built_in->shape : Topology::Shape::file;
}

void load_topology(Cell& cell) {
  if (!has_setting(cell, "topology")) {
    cell.topology.clear();
  }
  for (const std::string_view shape : names_in(kShapes)) {
    if (canonical_name(cell.topology) == canonical_name(shape)) {
      cell.topology = shape;
    }
  }
  if (shape_of(cell, cell.hosts) != Topology::Shape::file) {
    cell.topology_file.reset();
    return;
  }
  if (cell.topology_file && cell.topology_file->path == cell.topology) {
    return;
  }
  if (std::error_code error; !std::filesystem::exists(cell.topology, error)) {
    throw SettingError(
        "topology", fmt::format("{} is neither built in nor a file; {}", in_quotes(cell.topology),
                                suggestion(cell.topology, names_in(kShapes))));
  }
  cell.topology_file = std::make_shared<const Topology>(
      read_topology(read_text_file(cell.topology, kYamlSizeLimit)));
}

void count_hosts(Cell& cell) {
  load_topology(cell);
  if (cell.topology_file) {
    default_to(cell, cell.is_collective() ? "ranks" : "hosts", cell.topology_file->hosts);
  } else if (cell.traffic_file && !has_setting(cell, "hosts")) {
    assign(cell, "hosts", highest_host_number(*cell.traffic_file));
  } else if (!cell.is_collective() &&
             !(first_of(cell, {"topology", "sender_platform"}) + fabric_setting(cell)).empty()) {
    default_to(cell, "hosts", Count{2});
  }
}

void add_fabric_defaults(Cell& cell) {
  if (const std::string stated =
          first_of(cell, {"pattern", "flow", "sender_platform", "sender_link_gbps"});
      cell.is_collective() && !stated.empty()) {
    throw SettingError(stated, "only a stream has one, not a collective; leave it out");
  }
  const Count nics = cell.is_collective() ? cell.ranks : cell.hosts;
  const std::string needs_fabric = fabric_setting(cell);
  if (!first_of(cell, {"hosts_per_leaf", "spines"}).empty()) {
    default_to(cell, "topology", std::string("leaf-spine"));
  } else if ((nics > 2 && cell.hosts > 1) || !needs_fabric.empty()) {
    default_to(cell, "topology", std::string("switch"));
  }
  // One GPU's step uses no network, however the others would be cabled.
  if (!has_setting(cell, "topology") || (cell.is_llm_step() && nics == 1)) {
    return;
  }
  check_shape(cell, nics);
  if (!cell.has_fabric()) {
    // A traffic file's flows may share one cable.
    if (!needs_fabric.empty() && needs_fabric != "traffic" &&
        (needs_fabric != "flow" || !cell.has_traffic_file())) {
      throw SettingError(needs_fabric, "a direct cable has no use for it; set topology=switch");
    }
    return;
  }
  if (nics == 1) {
    throw SettingError("hosts", fmt::format("1 is a loop on one machine, but {} needs 2 or more",
                                            needs_fabric.empty() ? "topology" : needs_fabric));
  }
  if (shape_of(cell, nics) == Topology::Shape::leaf_spine) {
    add_leaf_spine_defaults(cell, nics);
  }
  default_to(cell, "pfc", true);
  default_to(cell, "ecn", true);
  if (!cell.is_collective() && !cell.has_traffic_file()) {
    default_to(cell, "pattern", Pattern::pairs);
    check_flow(cell);
  }
}

}  // namespace wiretwin
