#include "analysis/campaign/matching.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "analysis/compare.h"

namespace wiretwin {
namespace {

/// The settings that the machine decides, rather than the scenario.
constexpr auto kSetUp = std::to_array<std::string_view>(
    {"platform", "software", "link_gbps", "mtu", "pcie_gen", "pcie_lanes"});
/// Beyond this many, cells that differ only in their set-up are a sweep of it.
constexpr std::size_t kMostCandidates = 64;

struct Facet {
  std::string name;
  std::string value;
  bool is_shared = true;  ///< One transport's rows tell it of the others too.
};

/// Each number in `versions`, by the word before it: `Linux 6.11; DPDK 22.11 net_memif` has two.
void add_versions(std::string versions, std::vector<Facet>& facets) {
  std::ranges::replace(versions, ';', ' ');
  std::istringstream words(versions);
  std::string name = "the version";
  for (std::string word; words >> word; name = word) {
    if (word.front() >= '0' && word.front() <= '9') {
      facets.push_back({name, word});
    }
  }
}

std::vector<Facet> facets_of(const Row& row, const Setup& setup) {
  std::vector<Facet> facets;
  for (const std::string_view name : kSetUp) {
    const Setting& setting = setting_named(name);
    const bool is_blank = setting.default_from == DefaultFrom::platform && !setup.is_stated(name);
    // Loopback has no link and no bus, and each transport may have an MTU and a program of its own.
    facets.push_back(
        {std::string(name),
         is_blank && row.outcome.source == "hw" ? "none" : to_text(setting.get(row.cell)),
         !is_blank && name != "mtu" && name != "software"});
  }
  if (!row.outcome.host.empty()) {
    facets.push_back({"host", row.outcome.host});
  }
  add_versions(row.outcome.versions, facets);
  return facets;
}

std::vector<CellRows> cells_of(const Plan& plan) {
  std::map<std::string, std::size_t> index_of;
  std::vector<CellRows> cells;
  for (std::size_t i = 0; i < plan.rows.size(); ++i) {
    const auto [entry, fresh] = index_of.emplace(loose_identity(plan.rows[i].cell), cells.size());
    if (fresh) {
      cells.emplace_back();
    }
    cells[entry->second].push_back(i);
  }
  return cells;
}

/// Without the set-up, and without what a run may be granted in place of what it asked for.
std::string traffic_of(Cell cell) {
  for (const std::string_view name : kSetUp) {
    const Setting& setting = setting_named(name);
    setting.put(cell, setting.domain.is_numeric() ? Value{0.0} : Value{std::string()});
  }
  cell.socket_buffer = {};
  cell.placement = {};
  return loose_identity(std::move(cell));
}

/// The cell as it would run on another platform with other software, whose defaults may differ.
std::optional<Cell> moved_to(const Setup& setup, const Setup& home) {
  try {
    return make_setup(stated_cell(setup), home.platform, home.software).cell;
  } catch (const SettingError&) {
    return std::nullopt;
  }
}

/// The newer cells that one platform and one profile ran, by their traffic.
struct SystemCells {
  const Setup* setup = nullptr;
  std::map<std::string, std::vector<std::size_t>> cells;

  std::vector<std::size_t> like(const Setup& other) const {
    const std::optional<Cell> moved = moved_to(other, *setup);
    const auto found = moved ? cells.find(traffic_of(*moved)) : cells.end();
    return found == cells.end() || found->second.size() > kMostCandidates
               ? std::vector<std::size_t>{}
               : found->second;
  }
};

bool has_current_row(const Plan& plan, const CellRows& cell) {
  return std::ranges::any_of(cell, [&](std::size_t i) { return is_current(plan.rows[i].outcome); });
}

bool has_only_failed(const Plan& plan, const CellRows& cell) {
  return std::ranges::all_of(cell,
                             [&](std::size_t i) { return plan.rows[i].outcome.has_failed(); });
}

}  // namespace

bool is_waiting(const Outcome& outcome) {
  return outcome.status == Status::pending || outcome.status == Status::deferred;
}

bool is_current(const Outcome& outcome) {
  return (outcome.gbps > 0 || outcome.time_us > 0 || outcome.latency_p50_us > 0) &&
         !outcome.has_failed() && !is_waiting(outcome);
}

bool is_prediction(const Outcome& outcome) {
  return outcome.status == Status::predicted || outcome.source == "sim";
}

Matching::Matching(const Plan& older, const Plan& newer)
    : older_(older),
      newer_(newer),
      older_cells_(cells_of(older)),
      newer_cells_(cells_of(newer)),
      seen_before_(seen_in(older)),
      seen_now_(seen_in(newer)) {
  std::map<std::string, std::size_t> by_identity;
  for (std::size_t i = 0; i < newer_cells_.size(); ++i) {
    by_identity[loose_identity(newer.rows[newer_cells_[i].front()].cell)] = i;
  }
  for (const CellRows& cell : older_cells_) {
    const auto found = by_identity.find(loose_identity(older.rows[cell.front()].cell));
    successors_.push_back(found == by_identity.end() ? std::nullopt : std::optional(found->second));
  }
  match_the_rest();
}

Matching::FacetValues Matching::seen_in(const Plan& plan) {
  FacetValues seen;
  for (std::size_t i = 0; i < plan.rows.size(); ++i) {
    if (!is_current(plan.rows[i].outcome)) {
      continue;
    }
    for (const Facet& facet : facets_of(plan.rows[i], plan.setups[i])) {
      seen[{name_of(plan.rows[i].cell.transport), facet.name}].insert(facet.value);
      if (facet.is_shared) {
        seen[{"", facet.name}].insert(facet.value);
      }
    }
  }
  return seen;
}

void Matching::match_the_rest() {
  // A failed row beside a cell's figures is another cell by its settings, and must not hold it.
  std::set<std::size_t> taken;
  for (std::size_t i = 0; i < older_cells_.size(); ++i) {
    const auto& successor = successors_[i];
    if (successor && !has_only_failed(older_, older_cells_[i])) {
      taken.insert(*successor);
    }
  }
  std::map<std::pair<std::string, std::string>, SystemCells> homes;
  for (std::size_t i = 0; i < newer_cells_.size(); ++i) {
    const Setup& setup = newer_.setups[newer_cells_[i].front()];
    SystemCells& home = homes[{setup.cell.platform, setup.cell.software}];
    home.setup = &setup;
    home.cells[traffic_of(setup.cell)].push_back(i);
  }
  for (std::size_t i = 0; i < older_cells_.size(); ++i) {
    if (successors_[i]) {
      continue;
    }
    // A run that failed never learned its link, so it may share a successor with the cell's
    // figures.
    const bool may_share = has_only_failed(older_, older_cells_[i]) &&
                           !older_.setups[older_cells_[i].front()].is_stated("link_gbps");
    std::vector<std::size_t> candidates;
    for (const auto& [names, home] : homes) {
      std::ranges::copy_if(home.like(older_.setups[older_cells_[i].front()]),
                           std::back_inserter(candidates), [&](std::size_t cell) {
                             return (may_share || !taken.contains(cell)) &&
                                    may_succeed(older_cells_[i], newer_cells_[cell]);
                           });
    }
    if (candidates.size() > 1) {
      std::erase_if(candidates,
                    [&](std::size_t cell) { return !has_current_row(newer_, newer_cells_[cell]); });
    }
    if (candidates.size() == 1) {
      successors_[i] = candidates.front();
    }
  }
}

bool Matching::may_succeed(const CellRows& older, const CellRows& newer) const {
  const Setup& before = older_.setups[older.front()];
  const Setup& now = newer_.setups[newer.front()];
  const bool fell_back =
      !before.is_stated("placement") && now.cell.placement == Placement::unpinned;
  if (before.cell.placement != now.cell.placement && !fell_back) {
    return false;
  }
  // A cell that waits or that failed is tied to no set-up.
  if (!has_current_row(older_, older) || !has_current_row(newer_, newer)) {
    return true;
  }
  if (before.cell.socket_buffer != now.cell.socket_buffer &&
      before.is_stated("socket_buffer_bytes") && now.is_stated("socket_buffer_bytes")) {
    return false;
  }
  const auto changed = changes(older.front());
  return std::ranges::all_of(kSetUp, [&](std::string_view name) {
    const Setting& setting = setting_named(name);
    return setting.get(before.cell) == setting.get(now.cell) || changed.contains(std::string(name));
  });
}

std::map<std::string, std::string> Matching::changes(std::size_t older_row) const {
  const Row& row = older_.rows[older_row];
  std::map<std::string, std::string> changed;
  for (const Facet& facet : facets_of(row, older_.setups[older_row])) {
    auto now = seen_now_.find({name_of(row.cell.transport), facet.name});
    if (now == seen_now_.end() && facet.is_shared) {
      now = seen_now_.find({"", facet.name});
    }
    if (now == seen_now_.end() || now->second.contains(facet.value)) {
      continue;
    }
    const auto before = seen_before_.find(now->first);
    if (before == seen_before_.end() || !std::ranges::includes(before->second, now->second)) {
      changed[facet.name] =
          fmt::format("{} was {}, now {}", facet.name, facet.value, fmt::join(now->second, " or "));
    }
  }
  return changed;
}

std::string in_words(const std::map<std::string, std::string>& changes) {
  std::string text;
  for (const auto& [name, words] : changes) {
    text += (text.empty() ? "" : "; ") + words;
  }
  return text;
}

}  // namespace wiretwin
