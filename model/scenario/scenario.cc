#include "model/scenario/scenario.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/base/text.h"
#include "model/base/yaml_tree.h"

namespace wiretwin {
namespace {

/// `8..64` is 8, 16, 32 and 64.
std::vector<Value> values_in(const Variable& variable, std::string_view text) {
  const std::size_t dots = variable.domain.is_numeric() ? text.find("..") : std::string_view::npos;
  if (dots == std::string_view::npos) {
    return {variable.parse(text)};
  }
  const double first = std::get<double>(variable.parse(text.substr(0, dots)));
  const double last = std::get<double>(variable.parse(text.substr(dots + 2)));
  if (first <= 0 || last < first || text.find("...") != std::string_view::npos) {
    throw SettingError(
        variable.name,
        fmt::format("{} is no range; write a start above 0 and then a larger end, as in 8..64",
                    in_quotes(text)));
  }
  std::vector<Value> values;
  for (int doublings = 0; std::ldexp(first, doublings) <= last; ++doublings) {
    values.emplace_back(std::ldexp(first, doublings));
  }
  return values;
}

void add_value(Axis& axis, std::string_view text, const Location& where) {
  for (Value& value : located(where, [&] { return values_in(*axis.variable, text); })) {
    axis.values.push_back(std::move(value));
    axis.places.push_back(where);
  }
}

Axis read_axis(const YamlNode& node, const std::string& name) {
  Axis axis{located(node.where, [&] { return &variable_named(name); })};
  const bool is_list = node.kind == YamlNode::Kind::list;
  if (is_list && node.children.empty()) {
    add_value(axis, "", node.where);
  }
  for (const YamlNode& item : is_list ? std::span(node.children) : std::span(&node, 1)) {
    if (item.kind != YamlNode::Kind::scalar) {
      throw InputError(item.where, fmt::format("{}: expected {}, or a flat list of them", name,
                                               axis.variable->domain.describe()));
    }
    const bool names_a_file = axis.variable->domain.kind == Domain::Kind::text;
    add_value(axis, names_a_file ? found_beside(item.where.source, item.text) : item.text,
              item.where);
  }
  return axis;
}

/// `pcie: {lanes: 8}` is `pcie.lanes: 8`, as in a platform file.
void add_axes(Sweep& sweep, const YamlNode& node) {
  const std::size_t before = sweep.size();
  if (node.kind != YamlNode::Kind::map || node.children.empty() ||
      find_variable(node.name) != nullptr) {
    sweep.push_back(read_axis(node, node.name));
  } else {
    for (const YamlNode& entry : node.children) {
      sweep.push_back(read_axis(entry, node.name + "." + entry.name));
    }
  }
  for (const Axis& axis : std::span(sweep).subspan(before)) {
    if (std::ranges::count(sweep, axis.variable, &Axis::variable) > 1) {
      throw InputError(node.where,
                       fmt::format("duplicate key '{}'; keep one", axis.variable->name));
    }
  }
}

std::vector<Sweep> read_groups(const YamlNode& cells) {
  const auto is_map = [](const YamlNode& node) { return node.kind == YamlNode::Kind::map; };
  if (cells.kind != YamlNode::Kind::list || cells.children.empty() ||
      !std::ranges::all_of(cells.children, is_map)) {
    throw InputError(cells.where, "cells: expected a list of maps, such as `- {transport: tcp}`");
  }
  std::vector<Sweep> groups;
  for (const YamlNode& group : cells.children) {
    groups.emplace_back();
    for (const YamlNode& entry : group.children) {
      add_axes(groups.back(), entry);
    }
  }
  return groups;
}

}  // namespace

Sweep overridden(Sweep base, const Sweep& over) {
  for (const Axis& axis : over) {
    const auto same = std::ranges::find(base, axis.variable, &Axis::variable);
    if (same == base.end()) {
      base.push_back(axis);
    } else {
      *same = axis;
    }
  }
  return base;
}

Scenario read_scenario(const TextFile& file) {
  Scenario scenario;
  const YamlNode root = read_yaml(file);
  for (const YamlNode& entry : root.children) {
    if (std::ranges::any_of(entry.children, [](const YamlNode& value) {
          return value.find("origin") != nullptr;
        })) {
      throw InputError({file.name},
                       "this describes a platform or a profile, not a scenario; name it with "
                       "--set platform=FILE or --set software=FILE");
    }
    if (entry.name == "flows") {
      throw InputError(entry.where,
                       "this is a traffic file, not a scenario; name it with --set traffic=FILE");
    }
    if (entry.name == "cells") {
      scenario.groups = read_groups(entry);
    } else if (entry.name != "name" && entry.name != "description") {
      add_axes(scenario.common, entry);
    }
  }
  return scenario;
}

Sweep read_overrides(const std::vector<std::string>& assignments) {
  Sweep sweep;
  const Location where{"--set"};
  for (const std::string_view assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos) {
      throw InputError(where, fmt::format("{} has no value; expected NAME=VALUE, such as mtu=1500",
                                          in_quotes(assignment)));
    }
    Axis axis{located(where, [&] { return &variable_named(assignment.substr(0, equals)); })};
    std::string_view list = trimmed(assignment.substr(equals + 1));
    if (list.starts_with('[') && list.ends_with(']')) {
      list = list.substr(1, list.size() - 2);
    }
    for (std::size_t start = 0; start <= list.size();) {
      const std::size_t end = std::min(list.find(',', start), list.size());
      add_value(axis, list.substr(start, end - start), where);
      start = end + 1;
    }
    sweep = overridden(std::move(sweep), {axis});
  }
  return sweep;
}

}  // namespace wiretwin
