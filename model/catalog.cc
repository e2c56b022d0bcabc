#include "model/catalog.h"

#include <fmt/format.h>

#include <filesystem>

#include "model/settings.h"
#include "model/text.h"

namespace wiretwin {
namespace {

constexpr std::string_view kExtension = ".yaml";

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
    if (profile.kind != YamlNode::Kind::map || std::ranges::count(names, profile.name) == 0) {
      throw InputError(profile.where,
                       fmt::format("software: {} is not a built-in profile with its values; {}",
                                   in_quotes(profile.name), suggestion(profile.name, names)));
    }
    costs[profile.name] = read_sections(profile.children);
  }
  return costs;
}

}  // namespace

std::vector<std::string_view> Catalog::built_in_names(std::string_view setting) const {
  const std::string_view folder = folder_of(setting);
  std::vector<std::string_view> names;
  for (const std::string_view path : names_in(built_in_)) {
    if (path.starts_with(folder)) {
      names.push_back(path.substr(folder.size(), path.size() - folder.size() - kExtension.size()));
    }
  }
  return names;
}

const TextFile* Catalog::built_in(std::string_view setting, std::string_view name) const {
  return find_named(built_in_,
                    fmt::format("{}{}{}", folder_of(setting), lower_case(name), kExtension));
}

// NOLINTNEXTLINE(misc-no-recursion): only a built-in file can be a base
Catalog::Description Catalog::describe(std::string_view setting, const std::string& name) const {
  const TextFile* const shipped = built_in(setting, name);
  if (std::error_code error; shipped == nullptr && !std::filesystem::exists(name, error)) {
    throw SettingError(std::string(setting),
                       fmt::format("{} is neither built in nor a file; {}", in_quotes(name),
                                   suggestion(name, built_in_names(setting))));
  }
  YamlNode root = read_yaml(shipped != nullptr ? *shipped : read_text_file(name, kYamlSizeLimit));

  Description description;
  std::string base_name;
  std::vector<YamlNode> sections;
  for (YamlNode& entry : root.children) {
    if (entry.name == "base") {
      base_name = lower_case(entry.scalar());
      if (built_in(setting, entry.text) == nullptr) {
        throw InputError(entry.where,
                         fmt::format("base: {} is not built in; {}", in_quotes(entry.text),
                                     suggestion(entry.text, built_in_names(setting))));
      }
    } else if (entry.name == "software" && setting == "platform") {
      description.software_costs = read_software_costs(entry, built_in_names("software"));
    } else if (entry.name != "name" && entry.name != "description") {
      sections.push_back(std::move(entry));
    }
  }
  description.values = read_sections(sections);

  const bool named_base = !base_name.empty();
  const std::string usual(setting_named(setting).default_text);
  if (named_base || shipped == nullptr || (setting == "platform" && name != usual)) {
    // A file with no base still needs the values that later releases add. They describe some
    // other machine or program, so here they are estimates.
    Description base = describe(setting, named_base ? base_name : usual);
    for (auto& [key, value] : base.values) {
      value.origin = named_base ? value.origin : Origin::estimated;
    }
    inherit(description.values, base.values);
    for (const auto& [profile, costs] : base.software_costs) {
      inherit(description.software_costs[profile], costs);
    }
  }
  return description;
}

const Catalog::LoadedPlatform& Catalog::platform(const std::string& name) {
  if (!platforms_.contains(name)) {
    Description description = describe("platform", name);
    platforms_[name] = {bind_platform(description.values, name),
                        std::move(description.software_costs)};
  }
  return platforms_.at(name);
}

const Software& Catalog::software(const std::string& name, const std::string& platform_name) {
  const std::pair key(name, platform_name);
  if (!software_.contains(key)) {
    const auto& costs = platform(platform_name).software_costs;
    StatedValues values = costs.contains(name) ? costs.at(name) : StatedValues{};
    inherit(values, describe("software", name).values);
    software_[key] = bind_software(values, name);
  }
  return software_.at(key);
}

Setup Catalog::resolve(Cell cell) {
  const auto stated = cell.known;
  for (const Setting& setting : settings()) {
    if (setting.default_from == DefaultFrom::table && !is_known(setting.read(cell))) {
      setting.write(cell, setting.parse(setting.default_text));
    }
  }
  if (built_in("platform", cell.platform) != nullptr) {
    cell.platform = lower_case(cell.platform);
  }
  if (built_in("software", cell.software) != nullptr) {
    cell.software = lower_case(cell.software);
  }
  const Platform& hardware = platform(cell.platform).platform;
  const Software& program = software(cell.software, cell.platform);
  complete_cell(cell, hardware, program);
  return {std::move(cell), hardware, program, stated};
}

}  // namespace wiretwin
