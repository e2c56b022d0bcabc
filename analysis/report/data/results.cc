#include "analysis/report/data/results.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/campaign/matching.h"
#include "analysis/compare.h"
#include "analysis/outliers.h"
#include "analysis/report/render/words.h"
#include "model/rows/row_writer.h"
#include "model/workload/collective.h"

namespace wiretwin::reporting {
namespace {

constexpr auto kPlaceColumns =
    std::to_array<std::string_view>({"host", "src_host", "dst_host", "versions"});

/// A label names these even where they differ only from another transport's.
constexpr auto kAlwaysTelling = std::to_array<std::string_view>(
    {"platform", "software", "payload_bytes", "direction", "link_gbps", "mtu", "rails"});

/// A pair that failed learnt none of these: its link, what it was granted, and who shared it.
constexpr auto kLearntByRunning = std::to_array<std::string_view>(
    {"link_gbps", "mtu", "pcie_gen", "pcie_lanes", "socket_buffer_bytes", "tx_depth", "rx_depth",
     "pattern", "topology", "pfc", "ecn", "pairs", "target_gbps"});

bool tells_cells_apart(const Setting& setting) {
  return setting.name != "repeats" && setting.name != "seed";
}

/// It reads nothing where the value was no choice: the target that a search ended at, and the
/// messages and hosts of an LLM's step.
std::function<Value(const Row&)> reader_of(const Setting& setting) {
  const bool is_target = setting.name == "target_gbps";
  const bool follows_from_llm =
      setting.name == "payload_bytes" || setting.name == "collective" || setting.name == "hosts";
  return [&setting, is_target, follows_from_llm](const Row& row) {
    const bool is_result =
        (is_target && !allowed_loss(row).empty()) || (follows_from_llm && row.cell.is_llm_step());
    return is_result ? Value{} : setting.read(row.cell);
  };
}

bool may_follow(const Setting& setting) {
  return setting.default_from == DefaultFrom::software && setting.name != "transport" &&
         setting.name != "payload_bytes";
}

/// The cell as it would be if the software chose all that it can. Empty if it could not.
Cell with_defaults(const Setup& setup) {
  Cell bare = without_settings(setup.cell);
  for (const Setting& setting : settings()) {
    if (const Value value = setting.read(setup.cell); is_known(value) && !may_follow(setting)) {
      setting.write(bare, value);
    }
  }
  try {
    return make_setup(std::move(bare), setup.platform, setup.software).cell;
  } catch (const SettingError&) {
    return {};
  }
}

std::string kind_of(const Entry& entry) {
  const Cell& cell = entry.cell();
  if (cell.is_llm_step()) {
    return "LLM step";
  }
  if (cell.is_collective()) {
    return to_text(setting_named("collective").read(cell));
  }
  if (cell.has_traffic_file()) {
    return "Mixed traffic";
  }
  const std::string name = transport_name(cell.transport);
  if (entry.is_pair()) {
    return name + " pairs";
  }
  return cell.has_fabric() ? name + " fabric" : name;
}

Figure mean_of(const std::vector<const Row*>& rows, const Metric& metric) {
  double sum = 0;
  double count = 0;
  for (const Row* row : rows) {
    if (const Figure figure = metric(*row)) {
      sum += *figure;
      ++count;
    }
  }
  return count > 0 ? Figure(sum / count) : std::nullopt;
}

std::vector<const Row*> without_outliers(const std::vector<const Row*>& repeats) {
  std::vector<Figure> figures(repeats.size());
  std::ranges::transform(repeats, figures.begin(),
                         [](const Row* row) { return outlier_figure(row->outcome); });
  const std::vector<bool> outliers = find_outliers(figures);
  std::vector<const Row*> usual;
  for (std::size_t i = 0; i < repeats.size(); ++i) {
    if (!outliers[i]) {
      usual.push_back(repeats[i]);
    }
  }
  return usual;
}

/// A collective's rate, had it taken that time.
Figure rate_at(const Row& row, const Figure& time_us) {
  const Figure usual = rate(row);
  if (!usual || !row.outcome.time_us || !time_us || *time_us <= 0) {
    return std::nullopt;
  }
  return *usual * *row.outcome.time_us / *time_us;
}

}  // namespace

Figure rate(const Row& row) {
  const Figure figure = rate_of(row);
  if (!row.cell.is_collective()) {
    return figure;
  }
  if (row.outcome.busbw_gbps || !figure || row.cell.is_llm_step()) {
    return row.outcome.busbw_gbps ? Figure(*row.outcome.busbw_gbps / 8) : std::nullopt;
  }
  return *figure * bus_factor(row.cell.collective, row.cell.ranks) / 8;
}

std::string_view rate_unit(const Cell& cell) { return cell.is_collective() ? "GB/s" : "Gb/s"; }

Figure rate_low(const Row& row) {
  return row.cell.is_collective() ? rate_at(row, row.outcome.time_us_high) : row.outcome.gbps_low;
}

Figure rate_high(const Row& row) {
  return row.cell.is_collective() ? rate_at(row, row.outcome.time_us_low) : row.outcome.gbps_high;
}

std::string_view allowed_loss(const Row& row) {
  const Note* const note = find_note(row, Note::Kind::loss_free);
  return note == nullptr ? "" : note->subject();
}

Metric metric_of(Figure Outcome::* column) {
  return [column](const Row& row) { return row.outcome.*column; };
}

bool Entry::is_impossible() const {
  return std::ranges::any_of(
      usual_rows, [](const Row* row) { return row->judgement.verdict == Verdict::impossible; });
}

Figure Entry::measured(const Metric& metric) const {
  return is_predicted() || outcome().has_failed() ? std::nullopt : mean_of(usual_rows, metric);
}

Figure Entry::predicted(const Metric& metric) const { return mean_of(predictions, metric); }

ReportData::ReportData(Judged judged) : judged_(std::move(judged)) {
  gather_entries();
  attach_predictions();
  find_following_defaults();
  give_signs();
  varying_ = varying_in(all_);
  EntryGroup every(entries_.size());
  std::ranges::transform(entries_, every.begin(), [](const Entry& entry) { return &entry; });
  for (const EntryGroup& kind : by_kind(every)) {
    std::vector<std::size_t>& telling = varying_in_kind_[kind.front()->kind] = varying_in(kind);
    std::ranges::copy_if(varying_, std::back_inserter(telling), [&](std::size_t i) {
      return std::ranges::count(kAlwaysTelling, dimensions_[i].name) > 0 && agree_in(kind, i);
    });
    std::ranges::sort(telling);
  }
  for (Entry& entry : entries_) {
    entry.label = label({&entry});
  }
}

Value ReportData::key_in(const Entry& entry, std::size_t dimension) const {
  return (*entry.follows)[dimension] ? Value{} : value_of(entry, dimension);
}

std::string ReportData::key_of(const Entry& entry, std::span<const std::size_t> dimensions) const {
  std::string key;
  for (const std::size_t dimension : dimensions) {
    key.append(to_text(key_in(entry, dimension))).push_back('\0');
  }
  return key;
}

bool ReportData::agree_in(const EntryGroup& group, std::size_t dimension) const {
  const Value first = group.empty() ? Value{} : key_in(*group.front(), dimension);
  return std::ranges::all_of(
      group, [&](const Entry* entry) { return key_in(*entry, dimension) == first; });
}

void ReportData::release_setups() {
  for (Entry& entry : entries_) {
    entry.setup = nullptr;
  }
  judged_.plan.setups = std::vector<Setup>();
}

void ReportData::give_signs() {
  const auto count = [&](Status status) {
    return std::ranges::count(entries_, status, &Entry::status);
  };
  marks_fresh_ =
      count(Status::measured) > 0 && count(Status::measured) < count(Status::carried_forward);
  for (Entry& entry : entries_) {
    if (entry.status == Status::pending || entry.status == Status::deferred) {
      entry.sign = kWaiting.sign;
    } else if (entry.status == (marks_fresh_ ? Status::measured : Status::carried_forward)) {
      entry.sign = (marks_fresh_ ? kFresh : kCarried).sign;
    }
  }
}

void ReportData::gather_entries() {
  for (const Setting& setting : settings()) {
    if (tells_cells_apart(setting)) {
      dimensions_.push_back({std::string(setting.name), reader_of(setting)});
    }
  }
  for (const Variable* variable : overridden_in(rows())) {
    dimensions_.push_back(
        {variable->name, [variable](const Row& row) { return variable->read(row.cell); }});
  }
  for (const std::string_view name : kPlaceColumns) {
    dimensions_.push_back(
        {std::string(name), [column = find_named(outcome_columns(), name)](const Row& row) {
           return column->get(row.outcome);
         }});
  }
  // By their first rows, since a key of every dimension would be as large as a row.
  const auto is_before = [&](const Row* a, const Row* b) {
    for (const Dimension& dimension : dimensions_) {
      if (const Value own = dimension.read(*a), other = dimension.read(*b); own != other) {
        return own < other;
      }
    }
    return a->outcome.status < b->outcome.status;
  };
  std::map<const Row*, std::size_t, decltype(is_before)> places(is_before);
  for (std::size_t i = 0; i < rows().size(); ++i) {
    const Row& row = rows()[i];
    const auto [place, is_new] = places.try_emplace(&row, entries_.size());
    if (is_new) {
      entries_.push_back({.status = row.outcome.status.value_or(Status::pending),
                          .setup = &judged_.plan.setups[i]});
    }
    entries_[place->second].rows.push_back(&row);
    entry_of_row_.push_back(place->second);
  }
  for (Entry& entry : entries_) {
    entry.usual_rows = entry.is_predicted() ? entry.rows : without_outliers(entry.rows);
  }
}

void ReportData::attach_predictions() {
  // Matched as `compare` matches them.
  std::map<std::string, std::vector<const Row*>> by_cell;
  for (const Row& row : judged_.predictions) {
    by_cell[identity(row.cell)].push_back(&row);
    by_cell[loose_identity(row.cell)].push_back(&row);
  }
  std::set<std::string> attached;
  for (Entry& entry : entries_) {
    entry.kind = kind_of(entry);
    if (is_prediction(entry.outcome())) {
      entry.predictions = entry.rows;
      continue;
    }
    auto found = by_cell.find(identity(entry.cell()));
    if (found == by_cell.end()) {
      found = by_cell.find(loose_identity(entry.cell()));
    }
    if (found != by_cell.end()) {
      entry.predictions = found->second;
      attached.insert(identity(found->second.front()->cell));
    }
  }
  for (const Entry& entry : entries_) {
    if (!is_prediction(entry.outcome()) || !attached.contains(identity(entry.cell()))) {
      all_.push_back(&entry);
    }
  }
}

void ReportData::find_following_defaults() {
  // A setting that anyone in the family chose counts by its value for them all.
  for (Entry& entry : entries_) {
    std::vector<bool>& family =
        follows_
            .try_emplace({entry.kind, entry.cell().platform, entry.cell().software},
                         dimensions_.size(), true)
            .first->second;
    entry.follows = &family;
    const Cell usual = with_defaults(*entry.setup);
    std::size_t dimension = 0;
    for (const Setting& setting : settings()) {
      if (tells_cells_apart(setting)) {
        if (!may_follow(setting) || setting.read(usual) != setting.read(entry.cell())) {
          family[dimension] = false;
        }
        ++dimension;
      }
    }
    std::fill(family.begin() + static_cast<std::ptrdiff_t>(dimension), family.end(), false);
  }
}

EntryGroup ReportData::select(const std::function<bool(const Entry&)>& wanted) const {
  EntryGroup group = all_;
  std::erase_if(group, [&](const Entry* entry) { return !wanted(*entry); });
  return group;
}

std::vector<EntryGroup> ReportData::sweeps_of(const EntryGroup& entries, const Names& swept) const {
  std::vector<std::size_t> fixed = varying_;
  std::erase_if(fixed,
                [&](std::size_t i) { return std::ranges::count(swept, dimensions_[i].name); });
  std::vector<EntryGroup> groups =
      group_by(entries, [&](const Entry& entry) { return key_of(entry, fixed); });
  std::ranges::sort(groups, [&](const EntryGroup& a, const EntryGroup& b) {
    const auto differs = std::ranges::find_if(
        fixed, [&](std::size_t i) { return key_in(*a.front(), i) != key_in(*b.front(), i); });
    return differs != fixed.end() && key_in(*a.front(), *differs) < key_in(*b.front(), *differs);
  });
  return groups;
}

std::vector<EntryGroup> ReportData::split_by(const EntryGroup& entries, const Names& shared) const {
  std::vector<std::size_t> fixed = varying_;
  std::erase_if(fixed, [&](std::size_t i) {
    const bool is_override = dimensions_[i].name.find('.') != std::string::npos;
    return !is_override && std::ranges::count(shared, dimensions_[i].name) == 0;
  });
  return group_by(entries,
                  [&](const Entry& entry) { return std::pair(entry.kind, key_of(entry, fixed)); });
}

std::vector<EntryGroup> ReportData::fleets() const {
  Names places(kPlaceColumns.begin(), kPlaceColumns.end());
  places.insert(places.end(), {"flow", "hosts"});
  const auto pairs = [&](bool have_failed) {
    return select([&](const Entry& entry) {
      return entry.is_pair() && entry.outcome().has_failed() == have_failed;
    });
  };
  std::vector<EntryGroup> fleets = sweeps_of(pairs(false), places);
  // A difference that running cannot explain outweighs all others.
  const auto distance = [&](const Entry& failed, const Entry& ran) {
    std::size_t differences = 0;
    for (const std::size_t i : varying_) {
      if (value_of(failed, i) != value_of(ran, i) &&
          std::ranges::count(places, dimensions_[i].name) == 0) {
        differences +=
            std::ranges::count(kLearntByRunning, dimensions_[i].name) > 0 ? 1 : dimensions_.size();
      }
    }
    return differences;
  };
  for (const EntryGroup& failed : sweeps_of(pairs(true), places)) {
    const auto distance_to = [&](const EntryGroup& fleet) {
      return distance(*failed.front(), *fleet.front());
    };
    const auto nearest = std::ranges::min_element(fleets, {}, distance_to);
    if (nearest != fleets.end() && !nearest->front()->outcome().has_failed() &&
        distance_to(*nearest) < dimensions_.size()) {
      nearest->insert(nearest->end(), failed.begin(), failed.end());
    } else {
      fleets.push_back(failed);
    }
  }
  return fleets;
}

std::vector<std::size_t> ReportData::varying_in(const EntryGroup& entries) const {
  std::vector<std::size_t> varying;
  for (std::size_t dimension = 0; dimension < dimensions_.size(); ++dimension) {
    if (!agree_in(entries, dimension)) {
      varying.push_back(dimension);
    }
  }
  return varying;
}

std::string ReportData::label(const EntryGroup& group,
                              std::span<const std::size_t> dimensions) const {
  std::vector<std::string> parts;
  for (const std::size_t dimension : dimensions) {
    const Value value = key_in(*group.front(), dimension);
    if (is_known(value) && agree_in(group, dimension)) {
      parts.push_back(setting_in_words(dimensions_[dimension].name, value));
    }
  }
  return listed(parts);
}

std::string ReportData::label(const EntryGroup& group) const {
  return label(group, varying_in_kind_.at(group.front()->kind));
}

std::string ReportData::heading(const EntryGroup& group) const {
  return listed({group.front()->kind, label(group)});
}

std::vector<EntryGroup> by_kind(const EntryGroup& entries) {
  return group_by(entries, [](const Entry& entry) { return entry.kind; });
}

}  // namespace wiretwin::reporting
