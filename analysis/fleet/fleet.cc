#include "analysis/fleet/fleet.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "analysis/compare.h"
#include "analysis/fleet/blame.h"
#include "analysis/statistics.h"
#include "model/network/topology.h"
#include "model/scenario/settings.h"

namespace wiretwin {
namespace {

using Indices = std::vector<std::size_t>;

/// A paced cell's interval is so narrow that a moment's delay would otherwise condemn a link.
constexpr double kNearEnough = 0.95;

/// These vary between the pairs of one cell: with who else ran, or with what a host granted.
constexpr auto kOwnToAPair = std::to_array<std::string_view>(
    {"hosts", "pattern", "flow", "topology", "pfc", "ecn", "placement", "link_gbps", "mtu",
     "pcie_gen", "pcie_lanes", "socket_buffer_bytes", "tx_depth", "rx_depth", "rnr_timer_ms",
     "duration_s", "repeats", "seed"});

std::vector<std::string> shared_settings(Cell cell) {
  // Those of one flow, however many ran beside it.
  const Count flows = cell.flow > 0 ? pattern_size(cell) : 1;
  cell.pairs = ceil_div(cell.pairs, flows);
  cell.target = Rate::gbps(rounded_figure(cell.target.in_gbps() / static_cast<double>(flows)));
  std::vector<std::string> words;
  for (const Setting& setting : settings()) {
    if (std::ranges::count(kOwnToAPair, setting.name) == 0) {
      words.push_back(fmt::format("{}={}", setting.name, to_text(setting.get(cell))));
    }
  }
  return words;
}

/// It takes half of the repeats to make a path bad.
void sum_up(FleetPath& path, std::span<const Row> judged) {
  std::vector<double> rates;
  std::vector<double> shares;
  std::size_t failed = 0;
  std::size_t slow = 0;
  for (const std::size_t index : path.rows) {
    const Row& row = judged[index];
    const double predicted = row.judgement.predicted_gbps.value_or(0);
    if (row.outcome.has_failed()) {
      ++failed;
      if (row.outcome.note >= path.note) {
        const Note* const unreachable = find_note(row, Note::Kind::unreachable);
        path.note = row.outcome.note;
        path.unreachable_host = unreachable != nullptr ? unreachable->host : "";
      }
    } else if (row.outcome.gbps) {
      rates.push_back(*row.outcome.gbps);
      if (predicted > 0) {
        shares.push_back(rates.back() / predicted);
        slow += row.judgement.verdict == Verdict::slow && shares.back() < kNearEnough ? 1 : 0;
      }
    }
  }
  path.gbps = rates.empty() ? Figure() : median(rates);
  if (2 * failed >= path.rows.size()) {
    path.state = FleetPath::State::failed;
  } else if (!shares.empty()) {
    path.share = median(shares);
    path.state = 2 * slow >= shares.size() ? FleetPath::State::slow : FleetPath::State::fine;
  }
}

Fleet fleet_of(const Indices& rows, std::span<const Row> judged) {
  const auto by_version = [](const std::string& left, const std::string& right) {
    return strverscmp(left.c_str(), right.c_str()) < 0;
  };
  std::map<std::string, std::size_t, decltype(by_version)> places;
  for (const std::size_t index : rows) {
    places.insert({{judged[index].outcome.src_host, 0}, {judged[index].outcome.dst_host, 0}});
  }
  Fleet fleet;
  for (auto& [name, place] : places) {
    place = fleet.hosts.size();
    fleet.hosts.push_back(name);
  }
  for (const std::size_t index : rows) {
    const Outcome& outcome = judged[index].outcome;
    fleet.paths[{places[outcome.src_host], places[outcome.dst_host]}].rows.push_back(index);
  }
  for (auto& [ends, path] : fleet.paths) {
    sum_up(path, judged);
  }
  fleet.findings = find_faults(fleet);
  return fleet;
}

}  // namespace

std::string FleetFinding::cause() const {
  if (kind == Kind::whole_fleet) {
    return "fleet";
  }
  if (kind == Kind::host) {
    return "host=" + hosts.front();
  }
  std::string text;
  for (const std::string& suspect : suspects) {
    text += "host=" + suspect + " or ";
  }
  return fmt::format("{}link={}", text, fmt::join(hosts, "-"));
}

std::vector<Fleet> examine_fleets(std::span<const Row> judged) {
  std::map<std::vector<std::string>, Indices> cells;
  for (std::size_t i = 0; i < judged.size(); ++i) {
    const Outcome& outcome = judged[i].outcome;
    if (!outcome.src_host.empty() && !outcome.dst_host.empty() &&
        (outcome.gbps || outcome.has_failed())) {
      cells[shared_settings(judged[i].cell)].push_back(i);
    }
  }
  std::map<std::string, std::size_t> uses;
  for (const auto& [words, rows] : cells) {
    for (const std::string& word : words) {
      ++uses[word];
    }
  }
  std::map<std::size_t, Fleet> by_first_row;
  for (const auto& [words, rows] : cells) {
    std::vector<std::string> telling = words;
    std::erase_if(telling, [&](const std::string& word) { return uses[word] == cells.size(); });
    Fleet& fleet = by_first_row[rows.front()] = fleet_of(rows, judged);
    fleet.cell = fmt::to_string(fmt::join(telling, " "));
  }
  std::vector<Fleet> fleets;
  fleets.reserve(by_first_row.size());
  for (auto& [row, fleet] : by_first_row) {
    fleets.push_back(std::move(fleet));
  }
  return fleets;
}

std::vector<Fleet> judge_fleets(std::vector<Row> measured, Catalog& catalog, const Backend& model,
                                const RunOptions& options) {
  std::erase_if(measured, [](const Row& row) { return !row.outcome.round; });
  std::vector<Location> places(measured.size(), {"the fleet's rows"});
  const Plan plan =
      plan_results({.rows = std::move(measured), .places = std::move(places)}, {}, catalog);
  return examine_fleets(compare(plan, predict_measured(plan, model, options), std::nullopt));
}

}  // namespace wiretwin
