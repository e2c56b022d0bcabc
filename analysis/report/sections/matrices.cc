// Tables with a setting along each side, whose cells differ in nothing else.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "analysis/report/render/words.h"
#include "analysis/report/sections/fields.h"
#include "analysis/report/sections/sections.h"
#include "analysis/statistics.h"
#include "model/network/ceilings.h"

namespace wiretwin::reporting {
namespace {

constexpr std::size_t kMostMatrices = 6;
constexpr std::size_t kMostRows = 20;
constexpr std::size_t kMostColumns = 12;
constexpr std::size_t kMostHosts = 32;
constexpr double kGoodOfTarget = 0.95;
constexpr double kGoodOfPeers = 0.9;
constexpr double kFair = 0.7;

/// The setting's values in order; unpaced is the highest target.
std::vector<Value> values_of(const EntryGroup& entries, const Setting& setting) {
  std::set<Value> distinct;
  for (const Entry* entry : entries) {
    distinct.insert(setting.get(entry->cell()));
  }
  std::vector<Value> values(distinct.begin(), distinct.end());
  std::ranges::stable_partition(values, [](const Value& value) { return value != Value(0.0); });
  return values;
}

bool has_drops(const Entry& entry) {
  return std::ranges::any_of(
      std::array{&Outcome::loss_pct, &Outcome::drops_nic, &Outcome::drops_ring,
                 &Outcome::drops_socket, &Outcome::drops_switch},
      [&](auto column) { return entry.own(metric_of(column)) > 0; });
}

bool is_sound(const Entry& entry) {
  return entry.own(rate) && entry.status != Status::pending && !entry.is_impossible();
}

/// A measurement is held against measurements only, and a prediction against predictions.
struct Reference {
  Reference(const EntryGroup& entries, double (*of)(std::vector<double>)) {
    std::map<bool, std::vector<double>> rates;
    for (const Entry* entry : entries) {
      if (is_sound(*entry)) {
        rates[entry->is_predicted()].push_back(entry->own(rate).value_or(0));
      }
    }
    for (auto& [is_predicted, figures] : rates) {
      (is_predicted ? predicted : measured) = of(std::move(figures));
    }
  }

  double measured = 0;
  double predicted = 0;
};

Grade grade_of(const Entry& entry, const Reference& peers) {
  if (!is_sound(entry)) {
    return entry.outcome().has_failed() ? Grade::poor : Grade::none;
  }
  const Cell& cell = entry.cell();
  double aim = entry.is_predicted() ? peers.predicted : peers.measured;
  if (cell.is_paced()) {
    aim = (cell.has_fabric() ? cell.target
                             : std::min(cell.target, ceilings_of(*entry.setup).lowest()))
              .in_gbps();
  }
  const double figure = entry.own(rate).value_or(0);
  if (has_drops(entry) || figure == 0 || figure < kFair * aim) {
    return Grade::poor;
  }
  return figure >= aim * (cell.is_paced() ? kGoodOfTarget : kGoodOfPeers) ? Grade::good
                                                                          : Grade::fair;
}

/// `entries` are one cell's, and may be none.
Text graded_field(const EntryGroup& entries, const Reference& peers, Footnotes& footnotes) {
  if (entries.empty()) {
    return {};
  }
  const Entry& entry = preferred(entries);
  const Figure figure = entry.own(rate);
  Text field = figure ? figure_field(entry, rate) : status_field(entry, footnotes);
  field.footnote = status_footnote(entry, *entry.rows.front(), footnotes);
  field.grade = grade_of(entry, peers);
  std::vector<std::string> details{has_drops(entry) ? "drops" : "",
                                   entry.is_impossible() ? "impossible" : ""};
  if (const Figure predicted = entry.predicted(rate); predicted && !entry.is_predicted()) {
    details.push_back("≈ " + number(predicted));
  }
  for (const Entry* other : entries) {
    details.push_back(other == &entry ? "" : "also " + status_name(other->status));
  }
  field.detail = listed(details);
  return field;
}

ReportTable payload_matrix(const ReportData& results, const EntryGroup& entries,
                           const Setting& across, Footnotes& footnotes) {
  const Setting& payload = setting_named("payload_bytes");
  std::vector<Value> sizes = values_of(entries, payload);
  std::vector<Value> columns = values_of(entries, across);
  ReportTable table{.caption = results.heading(entries) + " (Gb/s)",
                    .columns = {{"Payload", Column::Holds::words}},
                    .remark = listed({left_out(thin_out(sizes, kMostRows), "size"),
                                      left_out(thin_out(columns, kMostColumns), "column")},
                                     " "),
                    .is_matrix = true};
  for (const Value& value : columns) {
    table.columns.push_back({setting_in_words(across.name, value)});
  }
  std::map<std::pair<Value, Value>, EntryGroup> cells;
  for (const Entry* entry : entries) {
    cells[{payload.get(entry->cell()), across.get(entry->cell())}].push_back(entry);
  }
  const Reference best(entries, [](std::vector<double> rates) { return std::ranges::max(rates); });
  for (const Value& size : sizes) {
    std::vector<Text> row{{value_in_words(payload.name, size)}};
    for (const Value& value : columns) {
      row.push_back(graded_field(cells[{size, value}], best, footnotes));
    }
    table.rows.push_back(std::move(row));
  }
  return table;
}

Section payload_matrices(const ReportData& results, std::string title, const Setting& across,
                         Footnotes& footnotes) {
  std::vector<EntryGroup> matrices = results.sweeps_of(
      results.select([](const Entry& entry) { return !entry.cell().is_collective(); }),
      {"payload_bytes", across.name});
  // A value that merely follows the size gives a diagonal, which is no matrix.
  std::erase_if(matrices, [&](const EntryGroup& entries) {
    const std::size_t sizes = values_of(entries, setting_named("payload_bytes")).size();
    const std::size_t columns = values_of(entries, across).size();
    return sizes < 2 || columns < 2 || entries.size() + 1 < sizes + columns;
  });
  Section section{
      .title = std::move(title),
      .introduction =
          "A green circle is at least 95% of the effective target, which is the lower of the "
          "target and the ceiling; unpaced, it is at least 90% of the table's best. A yellow "
          "diamond is at least 70%. A red triangle is less, or has drops. Small print gives the "
          "prediction.",
      .remarks = {keep_largest(matrices, kMostMatrices, "table")}};
  for (const EntryGroup& entries : matrices) {
    section.tables.push_back(payload_matrix(results, entries, across, footnotes));
  }
  return section;
}

std::string tint_of(Stage stage) {
  if (stage == Stage::overlap || is_compute(stage) || stage == Stage::channel) {
    return "gpu";
  }
  if (is_hardware(stage)) {
    return "path";
  }
  return is_wait(stage) || stage == Stage::custom ? "" : "cpu";
}

ReportTable bottlenecks_of(const ReportData& results, const EntryGroup& kind) {
  const Setting& payload = setting_named("payload_bytes");
  std::vector<Value> sizes = values_of(kind, payload);
  const std::string fewer_sizes = left_out(thin_out(sizes, kMostColumns), "size");
  EntryGroup shown = kind;
  std::erase_if(shown, [&](const Entry* entry) {
    return !std::ranges::binary_search(sizes, payload.get(entry->cell()));
  });
  std::vector<EntryGroup> sweeps = results.sweeps_of(shown, {payload.name});
  ReportTable table{.caption = results.heading(kind),
                    .columns = {{"Settings", Column::Holds::prose}},
                    .remark = listed({keep_largest(sweeps, kMostRows, "line"), fewer_sizes}, " "),
                    .is_matrix = true};
  for (const Value& size : sizes) {
    // A traffic file's flows have sizes of their own.
    const bool has_size = sizes.size() > 1 || !kind.front()->cell().has_traffic_file();
    table.columns.push_back(
        {has_size ? value_in_words(payload.name, size) : "Limit", Column::Holds::words});
  }
  std::vector<std::size_t> varying = results.varying_in(kind);
  std::erase_if(varying,
                [&](std::size_t i) { return results.dimensions()[i].name == payload.name; });
  for (const EntryGroup& sweep : sweeps) {
    std::vector<Text>& row = table.rows.emplace_back(table.columns.size());
    const std::string label = results.label(sweep, varying);
    row[0].text = label.empty() ? kind.front()->kind : label;
    for (const Entry* entry : sweep) {
      const auto column = std::ranges::find(sizes, payload.get(entry->cell())) - sizes.begin();
      const std::string& stage = entry->predictions.front()->outcome.bottleneck;
      row[static_cast<std::size_t>(column) + 1] = {
          .text = stage, .is_predicted = true, .tint = tint_of(stage_named(stage))};
    }
  }
  table.drop_empty_columns();
  return table;
}

ReportTable key_to(const std::set<Stage>& stages) {
  const std::map<std::string, std::string> parts{{"path", "The path: PCIe, NIC or cable"},
                                                 {"cpu", "A core"},
                                                 {"gpu", "Compute"},
                                                 {"", "A wait"}};
  ReportTable table{.caption = "What the names and colours mean",
                    .columns = {{"Name", Column::Holds::words},
                                {"Colour", Column::Holds::prose},
                                {"The limit", Column::Holds::prose}}};
  for (const Stage stage : stages) {
    std::string help(info_of(stage).help);
    std::erase(help, '`');
    table.rows.push_back({{std::string(info_of(stage).name)},
                          {.text = parts.at(tint_of(stage)), .tint = tint_of(stage)},
                          {help}});
  }
  return table;
}

/// In the order that people count, `node2` before `node10`. If they are too many, those of the
/// slowest pairs.
std::vector<std::string> hosts_of(EntryGroup pairs, std::string& remark) {
  std::ranges::stable_sort(pairs, {}, [](const Entry* entry) { return entry->own(rate); });
  std::set<std::string> seen;
  std::vector<std::string> hosts;
  for (const Entry* entry : pairs) {
    for (const std::string& host : {entry->outcome().src_host, entry->outcome().dst_host}) {
      if (seen.insert(host).second && hosts.size() < kMostHosts) {
        hosts.push_back(host);
      }
    }
  }
  if (seen.size() > hosts.size()) {
    remark =
        "These are the hosts of the slowest pairs. " + left_out(seen.size() - hosts.size(), "host");
  }
  std::ranges::sort(hosts, [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return hosts;
}

ReportTable pair_matrix(const ReportData& results, const EntryGroup& pairs, Footnotes& footnotes) {
  EntryGroup ran = pairs;
  std::erase_if(ran, [](const Entry* entry) { return entry->outcome().has_failed(); });
  ReportTable table{
      .caption = RateColumn(pairs).heading(results.heading(ran.empty() ? pairs : ran)),
      .columns = {{"Sender", Column::Holds::words}},
      .is_matrix = true};
  const std::vector<std::string> hosts = hosts_of(pairs, table.remark);
  std::map<std::pair<std::string, std::string>, EntryGroup> cells;
  for (const Entry* entry : pairs) {
    cells[{entry->outcome().src_host, entry->outcome().dst_host}].push_back(entry);
  }
  const Reference usual(pairs, median);
  for (const std::string& sender : hosts) {
    table.columns.push_back({"to " + sender});
    std::vector<Text> row{{sender}};
    bool sends = false;
    for (const std::string& receiver : hosts) {
      row.push_back(graded_field(cells[{sender, receiver}], usual, footnotes));
      sends |= !row.back().text.empty();
    }
    if (sends) {
      table.rows.push_back(std::move(row));
    }
  }
  table.drop_empty_columns();
  return table;
}

}  // namespace

Section batch_matrices(const ReportData& results, Footnotes& footnotes) {
  return payload_matrices(results, "Payload by batch", setting_named("batch"), footnotes);
}

Section target_matrices(const ReportData& results, Footnotes& footnotes) {
  return payload_matrices(results, "Payload by target", setting_named("target_gbps"), footnotes);
}

Section bottleneck_map(const ReportData& results, Footnotes& /*footnotes*/) {
  Section section{
      .title = "Bottleneck map",
      .introduction =
          "The stage that limits each cell in the simulator; none of this is measured. The last "
          "table explains each name and colour."};
  const EntryGroup limited = results.select([](const Entry& entry) {
    return !entry.is_pair() && !entry.predictions.empty() &&
           !entry.predictions.front()->outcome.bottleneck.empty();
  });
  for (const EntryGroup& kind : by_kind(limited)) {
    section.tables.push_back(bottlenecks_of(results, kind));
  }
  std::set<Stage> stages;
  for (const Entry* entry : limited) {
    stages.insert(entry->predictions.front()->outcome.limit());
  }
  stages.erase(Stage::custom);
  section.tables.push_back(key_to(stages));
  return section;
}

Section pair_matrices(const ReportData& results, Footnotes& footnotes) {
  std::vector<EntryGroup> fleets = results.fleets();
  Section section{
      .title = "Pairs of hosts",
      .introduction =
          "From each line's host to each column's. A green circle is at least 90% of the median "
          "pair, or 95% of a target; a yellow diamond is at least 70%; a red triangle is less, has "
          "drops or failed. A poor line points to a sender, and a poor column to a receiver.",
      .remarks = {keep_largest(fleets, kMostMatrices, "table")}};
  for (const EntryGroup& pairs : fleets) {
    section.tables.push_back(pair_matrix(results, pairs, footnotes));
  }
  return section;
}

}  // namespace wiretwin::reporting
