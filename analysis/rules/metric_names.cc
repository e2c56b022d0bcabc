#include "analysis/rules/metric_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "model/rows/row_writer.h"
#include "model/scenario/settings.h"
#include "model/scenario/variable.h"

namespace wiretwin::rules {
namespace {

constexpr auto kNeverNamed =
    std::to_array<std::string_view>({"duration_s", "repeats", "seed", "flow"});
constexpr auto kHostsOwn = std::to_array<std::string_view>(
    {"link_gbps", "mtu", "pcie_gen", "pcie_lanes", "socket_buffer_bytes"});

using RowIndices = std::vector<std::size_t>;

bool varies(const Variable& setting, std::span<const Row> rows, const RowIndices& group) {
  const Value first = setting.read(rows[group.front()].cell);
  return std::ranges::any_of(group,
                             [&](std::size_t i) { return setting.read(rows[i].cell) != first; });
}

bool varies_on_one_host(const Variable& setting, std::span<const Row> rows,
                        const RowIndices& group) {
  std::map<HostNames, RowIndices> by_ends;
  for (const std::size_t i : group) {
    by_ends[ends_of(rows[i])].push_back(i);
  }
  return std::ranges::any_of(by_ends,
                             [&](const auto& own) { return varies(setting, rows, own.second); });
}

}  // namespace

HostNames ends_of(const Row& row) {
  const Outcome& outcome = row.outcome;
  if (!outcome.src_host.empty() && !outcome.dst_host.empty()) {
    return {outcome.src_host, outcome.dst_host};
  }
  // Of a collective that `measure` ran, `host` only started the ranks.
  if (row.cell.is_collective() && outcome.source == "hw" && !outcome.host.empty()) {
    const std::string ranks = "ranks started by " + outcome.host;
    return {ranks, ranks};
  }
  for (const std::string& name : {outcome.src_host, outcome.dst_host, outcome.host}) {
    if (!name.empty()) {
      return {name, name};
    }
  }
  return {std::string(kUnnamedNode), std::string(kUnnamedNode)};
}

std::vector<Stem> stems_of(std::span<const Row> rows, std::vector<std::string>& warnings) {
  std::vector<Stem> stems;
  std::map<std::string, RowIndices> groups;
  for (const Row& row : rows) {
    const Setting& kind = setting_named(row.cell.is_collective() ? "collective" : "transport");
    stems.push_back({to_text(kind.read(row.cell)), std::to_string(row.cell.payload.count())});
    groups[stems.back().metric("*")].push_back(stems.size() - 1);
  }
  std::vector<const Variable*> variables;
  for (const Setting& setting : settings()) {
    if (std::ranges::count(kNeverNamed, setting.name) == 0) {
      variables.push_back(&variable_named(setting.name));
    }
  }
  std::ranges::copy(overridden_in(rows), std::back_inserter(variables));
  for (const auto& [name, group] : groups) {
    // A run that failed never learnt its link, or how many others shared it.
    RowIndices ran = group;
    std::erase_if(ran, [&](std::size_t i) { return rows[i].outcome.has_failed(); });
    for (const Variable* const setting : variables) {
      if (ran.empty() || !varies(*setting, rows, ran)) {
        continue;
      }
      if (std::ranges::count(kHostsOwn, setting->name) > 0 &&
          !varies_on_one_host(*setting, rows, ran)) {
        warnings.push_back(fmt::format("{}: the hosts differ in {}, and are held to the same mark",
                                       name, setting->name));
        continue;
      }
      for (const std::size_t i : group) {
        stems[i].cell += fmt::format(":{}={}", setting->name, to_text(setting->read(rows[i].cell)));
      }
    }
  }
  return stems;
}

}  // namespace wiretwin::rules
