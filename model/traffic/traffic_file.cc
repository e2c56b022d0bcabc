#include "model/traffic/traffic_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <unordered_map>

#include "model/base/text.h"
#include "model/base/yaml_tree.h"
#include "model/rows/record.h"

namespace wiretwin {
namespace {

constexpr auto kEntryKeys = std::to_array<std::string_view>(
    {"from", "to", "hosts", "bytes", "start_s", "sizes", "load", "count"});
constexpr auto kWordKeys =
    std::to_array<std::string_view>({"from", "to", "hosts", "sizes", "software"});
constexpr Count kMostTitleLines = 100;
constexpr auto kRemarks = std::to_array<std::string_view>({"name", "description", "note"});
constexpr auto kNetworkSettings = std::to_array<std::string_view>(
    {"platform", "sender_platform", "link_gbps", "sender_link_gbps", "pcie_gen", "pcie_lanes",
     "topology", "hosts", "hosts_per_leaf", "spines", "pattern", "traffic", "flow", "pfc", "ecn",
     "seed", "repeats"});
constexpr Domain kStart = Domain::real(0, 86400, Unit::seconds);
constexpr Domain kLoad = Domain::real(1e-9, 1);
constexpr Domain kLoadInPercent = Domain::real(1e-7, 100, Unit::percent);
constexpr std::string_view kExampleEntry = "{from: a, to: b, bytes: 100MB}";

/// One key of an entry. Only hosts come in lists.
struct EntryField {
  std::string name;
  std::vector<std::string> words;
  int line = 0;
};

class TrafficReader {
 public:
  explicit TrafficReader(const std::string& path) : file_{.path = path} {}

  void add(const std::vector<EntryField>& fields, int line) {
    fields_ = &fields;
    const Location where{file_.path, line};
    if (std::ssize(file_.entries) == kMostFlows) {
      throw InputError(
          where, fmt::format("this is beyond the limit of {} flows; split the file", kMostFlows));
    }
    TrafficEntry entry{.line = line};
    FlowKind kind{.settings = read_settings(), .where = where};
    const Assignment* const collective = find_named(kind.settings, "collective");
    if (find("hosts") != nullptr ||
        (collective != nullptr && to_text(collective->value) != "none")) {
      read_collective(entry, kind);
    } else {
      read_stream(entry, kind);
    }
    entry.start = from_seconds(number("start_s", kStart).value_or(0));
    entry.kind = number_of(std::move(kind));
    file_.entries.push_back(std::move(entry));
  }

  TrafficFile take() {
    if (file_.entries.empty()) {
      throw InputError(
          {file_.path},
          fmt::format("there are no flows; list some, as in `flows: [{}]`", kExampleEntry));
    }
    return std::move(file_);
  }

 private:
  const EntryField* find(std::string_view key) const { return find_named(*fields_, key); }
  Location place_of(const EntryField& field) const { return {file_.path, field.line}; }

  const std::string& text_of(const EntryField& field) const {
    if (field.words.size() != 1) {
      throw InputError(
          place_of(field),
          fmt::format("{}: an entry takes one value; sweep it in the scenario", field.name));
    }
    return field.words.front();
  }

  Value parse(const EntryField& field, const Domain& domain) const {
    return located(place_of(field), [&] { return domain.parse(field.name, text_of(field)); });
  }

  std::optional<double> number(std::string_view key, const Domain& domain) const {
    const EntryField* const field = find(key);
    return field != nullptr ? std::optional(std::get<double>(parse(*field, domain))) : std::nullopt;
  }

  std::vector<Assignment> read_settings() const {
    std::vector<Assignment> assignments;
    for (const EntryField& field : *fields_) {
      if (std::ranges::count(kEntryKeys, field.name) + std::ranges::count(kRemarks, field.name) >
          0) {
        continue;
      }
      const Variable* const variable = find_variable(field.name);
      if (variable == nullptr) {
        std::vector<std::string_view> names = names_in(settings());
        names.insert(names.begin(), kEntryKeys.begin(), kEntryKeys.end());
        const auto near = nearest_name(field.name, names);
        throw InputError(place_of(field),
                         fmt::format("{} has no meaning in a flow; {}", in_quotes(field.name),
                                     near ? fmt::format("did you mean {}?", in_quotes(*near))
                                          : fmt::format("use {}, a setting, or `note` for a remark",
                                                        fmt::join(kEntryKeys, ", "))));
      }
      if (variable->setting == nullptr || is_of_network(field.name)) {
        throw InputError(
            place_of(field),
            fmt::format(
                "{}: all flows share it; set it in the scenario{}", field.name,
                field.name.ends_with("platform") ? ", or for one host in the topology file" : ""));
      }
      Value value = parse(field, variable->domain);
      if (field.name == "software") {
        value = found_beside(file_.path, to_text(value));
      }
      assignments.push_back({field.name, std::move(value)});
    }
    return assignments;
  }

  void refuse(std::initializer_list<std::string_view> keys, std::string_view reason) const {
    for (const std::string_view key : keys) {
      if (const EntryField* const field = find(key)) {
        throw InputError(place_of(*field), fmt::format("{}: {}", key, reason));
      }
    }
  }

  void read_collective(TrafficEntry& entry, FlowKind& kind) {
    refuse({"from", "to"}, "a collective has `hosts`, and a stream `from` and `to`; keep one kind");
    refuse({"bytes", "sizes", "load", "count"},
           "a collective runs once, and its size is payload_bytes");
    refuse({"ranks"}, "each of `hosts` has one rank; leave it out");
    if (find("hosts") == nullptr || find("collective") == nullptr) {
      throw InputError(
          kind.where,
          "a collective needs both keys, as in `{hosts: [a, b], collective: all_reduce}`");
    }
    kind.ranks = entry.from = entry.to = hosts_in(*find("hosts"));
  }

  void read_stream(TrafficEntry& entry, FlowKind& kind) {
    if (find("from") == nullptr || find("to") == nullptr) {
      throw InputError(kind.where,
                       fmt::format("a flow needs `from` and `to`, as in `{}`", kExampleEntry));
    }
    entry.from = hosts_in(*find("from"));
    entry.to = hosts_in(*find("to"));
    entry.size = Bytes{static_cast<Count>(number("bytes", kFlowSize).value_or(0))};
    kind.has_size = entry.size > Bytes{} || find("sizes") != nullptr;
    if (find("sizes") == nullptr) {
      refuse({"load", "count"}, "it belongs to Poisson arrivals; add `sizes: FILE`");
      return;
    }
    refuse({"bytes"}, "`sizes` gives each flow its own; keep one");
    if (find("load") == nullptr) {
      throw InputError(kind.where,
                       "`sizes` needs the share of the cables' rate to fill, such as `load: 0.3`");
    }
    const bool is_percent = trimmed(text_of(*find("load"))).ends_with('%');
    entry.arrivals = std::make_shared<const PoissonArrivals>(PoissonArrivals{
        .sizes = read_sizes(*find("sizes")),
        .load = number("load", is_percent ? kLoadInPercent : kLoad).value_or(0) /
                (is_percent ? 100 : 1),
        .count = static_cast<Count>(number("count", Domain::whole(1, kMostFlows)).value_or(0))});
  }

  FlowSizes read_sizes(const EntryField& field) const {
    const std::string name = to_text(parse(field, Domain::text()));
    const std::string path = found_beside(file_.path, name);
    if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
      throw InputError(
          place_of(field),
          fmt::format("sizes: there is no file {}; put it beside this one", in_quotes(name)));
    }
    return FlowSizes(read_text_file(path, kYamlSizeLimit));
  }

  Count hosts_in(const EntryField& field) {
    if (field.words.empty() || trimmed(field.words.front()).empty()) {
      throw InputError(place_of(field),
                       field.name + ": expected a host, a list of hosts, or `all`");
    }
    const auto [list, is_new] = lists_.try_emplace(fmt::to_string(fmt::join(field.words, "\n")),
                                                   std::ssize(file_.host_lists));
    if (is_new) {
      file_.host_lists.push_back({field.words, field.line});
    }
    return list->second;
  }

  Count number_of(FlowKind kind) {
    std::string key = fmt::format("{} {}", kind.has_size, kind.ranks);
    for (const auto& [name, value] : kind.settings) {
      key += "\n" + name + "=" + to_text(value);
    }
    const auto [known, is_new] = kinds_.try_emplace(std::move(key), std::ssize(file_.kinds));
    if (known->second == kMostFlowKinds) {
      throw InputError(kind.where, fmt::format("this is beyond the limit of {} different sets of "
                                               "settings; let more flows share theirs",
                                               kMostFlowKinds));
    }
    if (is_new) {
      file_.kinds.push_back(std::move(kind));
    }
    return known->second;
  }

  TrafficFile file_;
  const std::vector<EntryField>* fields_ = nullptr;
  std::unordered_map<std::string, Count> lists_;
  std::unordered_map<std::string, Count> kinds_;
};

void read_yaml_flows(const TextFile& file, TrafficReader& reader) {
  if (Bytes{std::ssize(file.text)} > kYamlSizeLimit) {
    throw InputError(
        {file.name},
        "YAML is limited to 1 MiB; write so many flows as CSV, with the same keys as columns");
  }
  const YamlNode root = read_yaml(file);
  for (const YamlNode& section : root.children) {
    if (std::ranges::count(kRemarks, section.name) > 0) {
      continue;
    }
    if (section.name != "flows") {
      throw InputError(section.where,
                       fmt::format("{} has no meaning in a traffic file, which lists `flows`; "
                                   "settings go in a flow or in the scenario",
                                   in_quotes(section.name)));
    }
    for (const YamlNode& entry : section.children) {
      if (section.kind != YamlNode::Kind::list || entry.kind != YamlNode::Kind::map) {
        throw InputError(entry.where, fmt::format("flows: expected a list of maps, such as `- {}`",
                                                  kExampleEntry));
      }
      std::vector<EntryField> fields;
      for (const YamlNode& node : entry.children) {
        EntryField& field = fields.emplace_back(EntryField{node.name, {}, node.where.line});
        for (const YamlNode& item :
             node.kind == YamlNode::Kind::list ? std::span(node.children) : std::span(&node, 1)) {
          field.words.push_back(item.scalar());
        }
      }
      reader.add(fields, entry.where.line);
    }
  }
}

bool is_flow_column(std::string_view name) {
  return std::ranges::count(kEntryKeys, canonical_name(name)) > 0;
}

/// Far quicker than reading them.
Count lines_of_data(std::string_view text) {
  Count lines = 0;
  for (std::size_t at = 0; (at = text.find_first_not_of(",; \t\r\n", at)) != std::string_view::npos;
       at = text.find('\n', at)) {
    lines += text[at] == '#' ? 0 : 1;
  }
  return lines;
}

void read_csv_flows(const TextFile& file, TrafficReader& reader) {
  if (const Count lines = lines_of_data(file.text); lines > kMostFlows + kMostTitleLines) {
    throw InputError({file.name},
                     fmt::format("it has {} lines, and the limit is {} flows; split the file",
                                 lines, kMostFlows));
  }
  std::vector<std::string> names;
  std::vector<EntryField> fields;
  read_csv(file, is_flow_column, [&](const Record& record) {
    fields.clear();
    for (std::size_t i = 0; i < record.fields.size(); ++i) {
      if (i == names.size()) {
        names.push_back(canonical_name(record.fields[i].name));
      }
      // A column without a name holds a table's row numbers.
      if (const std::string_view text = trimmed(record.fields[i].text);
          !text.empty() && !names[i].empty()) {
        fields.push_back({names[i],
                          {std::ranges::count(kWordKeys, names[i]) > 0 ? std::string(text)
                                                                       : with_plain_decimal(text)},
                          record.where.line});
      }
    }
    reader.add(fields, record.where.line);
  });
}

}  // namespace

TrafficFile read_traffic(const TextFile& file) {
  const std::string extension = lower_case(std::filesystem::path(file.name).extension().string());
  const bool is_yaml = extension == ".yaml" || extension == ".yml" || extension == ".json";
  TrafficReader reader(file.name);
  if (!is_yaml && has_csv_header(file, is_flow_column)) {
    read_csv_flows(file, reader);
  } else if (extension == ".csv") {
    throw InputError(
        {file.name},
        "no CSV header; expected a line of column names, such as from,to,bytes,start_s");
  } else {
    read_yaml_flows(file, reader);
  }
  return reader.take();
}

void load_traffic(Cell& cell) {
  if (!has_setting(cell, "traffic")) {
    cell.traffic.clear();
    cell.traffic_file.reset();
    return;
  }
  if (cell.is_collective()) {
    throw SettingError("collective", "with `traffic` it belongs in that file, beside its `hosts`");
  }
  if (has_setting(cell, "pattern")) {
    throw SettingError("pattern", "`traffic` says who sends to whom; keep one");
  }
  if (cell.traffic_file && cell.traffic_file->path == cell.traffic) {
    return;
  }
  if (std::error_code error; !std::filesystem::exists(cell.traffic, error)) {
    throw SettingError("traffic", fmt::format("there is no file {}", in_quotes(cell.traffic)));
  }
  cell.traffic_file = std::make_shared<const TrafficFile>(
      read_traffic(read_text_file(cell.traffic, kTrafficSizeLimit)));
}

bool is_of_network(std::string_view setting) {
  return std::ranges::count(kNetworkSettings, setting) > 0;
}

}  // namespace wiretwin
