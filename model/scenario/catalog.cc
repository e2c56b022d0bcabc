#include "model/scenario/catalog.h"

#include <fmt/format.h>

#include <filesystem>

#include "model/base/text.h"
#include "model/machine/later_values.h"
#include "model/scenario/settings.h"

namespace wiretwin {
namespace {

constexpr std::string_view kExtension = ".yaml";
constexpr std::string_view kNoBase = "none";
constexpr std::string_view kPartsFolder = "parts/";

std::string_view folder_of(std::string_view setting) {
  return setting == "platform" ? "platforms/" : "software/";
}

std::map<std::string, StatedValues> read_software_costs(
    const YamlNode& profiles, const std::vector<std::string_view>& names) {
  if (profiles.kind != YamlNode::Kind::map) {
    throw InputError(profiles.where, "software: expected a map of profiles, such as `daqiri:`");
  }
  std::map<std::string, StatedValues> costs;
  for (const YamlNode& profile : profiles.children) {
    const auto name = std::ranges::find(names, profile.name, canonical_name);
    if (profile.kind != YamlNode::Kind::map || name == names.end()) {
      throw InputError(profile.where,
                       fmt::format("software: {} is not a built-in profile with its values; {}",
                                   in_quotes(profile.name), suggestion(profile.name, names)));
    }
    costs[std::string(*name)] = read_sections(profile.children);
  }
  return costs;
}

FittedCells read_fitted_entry(const YamlNode& entry) {
  FittedCells cells;
  Cell cell;
  for (const YamlNode& node : entry.children) {
    located(node.where, [&] {
      if (node.name == "error") {
        cells.error_pct = std::get<double>(kErrorDomain.parse(node.name, node.scalar()));
        return;
      }
      const Setting& setting = setting_named(node.name);
      if (node.name == "software" || node.name == "transport") {
        setting.write(cell, setting.parse(node.scalar()));
        return;
      }
      const bool is_list = node.kind == YamlNode::Kind::list;
      for (const YamlNode& item : is_list ? std::span(node.children) : std::span(&node, 1)) {
        cells.settings[node.name].push_back(setting.parse(item.scalar()));
      }
    });
  }
  if (cell.known.count() != 2) {
    throw InputError(entry.where, "fitted_cells: each entry needs a software and a transport");
  }
  cells.software = cell.software;
  cells.transport = cell.transport;
  return cells;
}

std::vector<FittedCells> read_fitted_cells(const YamlNode& list) {
  if (list.kind != YamlNode::Kind::list) {
    throw InputError(list.where, "fitted_cells: expected a list, as `calibrate` writes it");
  }
  std::vector<FittedCells> all;
  std::ranges::transform(list.children, std::back_inserter(all), read_fitted_entry);
  return all;
}

Description as_estimates(Description description) {
  take_as_estimates(description);
  return description;
}

void inherit_all(Description& description, Description base) {
  inherit(description.values, base.values);
  for (const auto& [profile, costs] : base.software_costs) {
    inherit(description.software_costs[profile], costs);
  }
  if (description.fitted_cells.empty()) {
    description.fitted_cells = std::move(base.fitted_cells);
  }
}

}  // namespace

void take_as_estimates(Description& description) {
  const auto demote = [](StatedValues& values) {
    for (auto& [name, value] : values) {
      value.source = value.source.empty() ? "another machine's or program's" : value.source;
      value.origin = Origin::estimated;
      value.uncertainty_pct.reset();
    }
  };
  demote(description.values);
  for (auto& [profile, costs] : description.software_costs) {
    demote(costs);
  }
  description.fitted_cells.clear();
}

std::vector<std::string_view> Catalog::built_in_names(std::string_view setting) const {
  return names_under(folder_of(setting));
}

std::vector<std::string_view> Catalog::names_under(std::string_view folder) const {
  std::vector<std::string_view> names;
  for (const std::string_view path : names_in(built_in_)) {
    if (path.starts_with(folder)) {
      names.push_back(path.substr(folder.size(), path.size() - folder.size() - kExtension.size()));
    }
  }
  return names;
}

const TextFile* Catalog::built_in(std::string_view setting, std::string_view name) const {
  const bool is_prior = setting == "platform" && name.starts_with(kPriorsPrefix);
  const std::string path =
      fmt::format("{}{}{}", is_prior ? "" : folder_of(setting), lower_case(name), kExtension);
  if (const auto writer = unwritten_.find(path); writer != unwritten_.end()) {
    std::ranges::find(built_in_, path, &TextFile::name)->text = writer->second();
    unwritten_.erase(writer);
  }
  return find_named(built_in_, path);
}

void Catalog::add_platform(const std::string& name, std::string yaml) {
  built_in_.push_back(
      {fmt::format("{}{}{}", folder_of("platform"), name, kExtension), std::move(yaml)});
}

void Catalog::add_lazy_platform(const std::string& name, std::function<std::string()> write_yaml) {
  add_platform(name, {});
  unwritten_[built_in_.back().name] = std::move(write_yaml);
}

// NOLINTNEXTLINE(misc-no-recursion): only a built-in file can be a part
Description Catalog::read_part(const YamlNode& name) const {
  const TextFile* const part = find_named(
      built_in_, fmt::format("{}{}{}", kPartsFolder, lower_case(name.scalar()), kExtension));
  if (part == nullptr) {
    throw InputError(name.where, fmt::format("parts: {} is not built in; {}", in_quotes(name.text),
                                             suggestion(name.text, names_under(kPartsFolder))));
  }
  std::string base_name;
  return read_description("platform", *part, base_name);
}

// NOLINTNEXTLINE(misc-no-recursion): likewise
Description Catalog::read_description(std::string_view setting, const TextFile& file,
                                      std::string& base_name) const {
  YamlNode root = read_yaml(file);
  Description description;
  std::vector<YamlNode> sections;
  std::vector<YamlNode> parts;
  for (YamlNode& entry : root.children) {
    if (entry.name == "base") {
      base_name = lower_case(entry.scalar());
      if (base_name != kNoBase && built_in(setting, base_name) == nullptr) {
        throw InputError(entry.where,
                         fmt::format("base: {} is not built in; {}", in_quotes(entry.text),
                                     suggestion(entry.text, base_name.starts_with(kPriorsPrefix)
                                                                ? names_under(kPriorsPrefix)
                                                                : built_in_names(setting))));
      }
    } else if (entry.name == "parts" && setting == "platform") {
      parts = entry.kind == YamlNode::Kind::list ? std::move(entry.children) : std::vector{entry};
    } else if (entry.name == "software" && setting == "platform") {
      description.software_costs = read_software_costs(entry, built_in_names("software"));
    } else if (entry.name == "fitted_cells" && setting == "platform") {
      description.fitted_cells = read_fitted_cells(entry);
    } else if (entry.name != "name" && entry.name != "description") {
      sections.push_back(std::move(entry));
    }
  }
  description.values = read_sections(sections);
  // A later part wins over an earlier.
  for (; !parts.empty(); parts.pop_back()) {
    inherit_all(description, read_part(parts.back()));
  }
  return description;
}

// NOLINTNEXTLINE(misc-no-recursion): only a built-in file can be a base
Description Catalog::describe(std::string_view setting, const std::string& name) const {
  const TextFile* const shipped = built_in(setting, name);
  if (std::error_code error; shipped == nullptr && !std::filesystem::exists(name, error)) {
    throw SettingError(std::string(setting),
                       fmt::format("{} is neither built in nor a file; {}", in_quotes(name),
                                   suggestion(name, built_in_names(setting))));
  }
  std::string base_name;
  Description description = read_description(
      setting, shipped != nullptr ? *shipped : read_text_file(name, kYamlSizeLimit), base_name);
  if (!base_name.empty() && base_name != kNoBase) {
    inherit_all(description, describe(setting, base_name));
    return description;
  }

  const std::string usual(setting_named(setting).default_text);
  // Priors are whole, and owe nothing to any fit.
  if (built_in(setting, usual) == nullptr ||
      (shipped != nullptr &&
       (shipped == built_in(setting, usual) || name.starts_with(kPriorsPrefix)))) {
    return description;
  }
  // A file with no base still needs the values that later releases add. They describe some other
  // machine or program, so here they are estimates.
  keep_one_packet_rate(description.values);
  keep_small_write_latency(description.values);
  if (base_name == kNoBase) {
    inherit_later_values(description.values, as_estimates(describe(setting, usual)).values);
  } else if (shipped == nullptr || setting == "platform") {
    inherit_all(description, as_estimates(describe(setting, usual)));
  }
  return description;
}

const Catalog::LoadedPlatform& Catalog::platform(const std::string& name) {
  if (!platforms_.contains(name)) {
    Description description = describe("platform", name);
    platforms_[name] = {bind_platform(description.values, name),
                        std::move(description.software_costs)};
    platforms_[name].platform.fitted_cells =
        std::make_shared<const std::vector<FittedCells>>(std::move(description.fitted_cells));
  }
  return platforms_.at(name);
}

const Software& Catalog::software(const std::string& name, const std::string& platform_name) {
  const std::pair key(name, platform_name);
  if (!software_.contains(key)) {
    const auto& costs = platform(platform_name).software_costs;
    StatedValues values = costs.contains(name) ? costs.at(name) : StatedValues{};
    StatedValues own = describe("software", name).values;
    // What a profile inherits from a built-in one costs what that one's does on this platform.
    for (const auto& [profile, profile_costs] : costs) {
      for (const auto& [value_name, cost] : profile_costs) {
        const auto inherited = own.find(value_name);
        if (inherited != own.end() &&
            inherited->second.where.source == built_in("software", profile)->name) {
          inherited->second = cost;
        }
      }
    }
    inherit(values, own);
    // Any program could be given a workload, a collective or an LLM, so those that have none borrow
    // wiretwin's.
    for (const auto& [value_name, value] : describe("software", "wiretwin").values) {
      if (value_name.starts_with("workload.") || value_name.starts_with("collective.") ||
          value_name.starts_with("llm.")) {
        values.emplace(value_name, value);
      }
    }
    software_[key] = bind_software(values, name);
  }
  return software_.at(key);
}

}  // namespace wiretwin
