// Reads the files that a cell names.
#include "model/base/text.h"
#include "model/network/topology.h"
#include "model/scenario/catalog.h"
#include "model/scenario/unlike_hosts.h"
#include "model/traffic/traffic_plan.h"

namespace wiretwin {

std::string Catalog::proper_name(std::string_view setting, const std::string& name) const {
  if (name.empty()) {
    return std::string(setting_named(setting).default_text);
  }
  return built_in(setting, name) != nullptr ? lower_case(name) : name;
}

void Catalog::read_topology_of(Cell& cell) {
  if (const auto read = topologies_.find(cell.topology); read != topologies_.end()) {
    cell.topology_file = read->second;
  }
  load_topology(cell);
  if (cell.topology_file && !topologies_.contains(cell.topology)) {
    auto topology = std::make_shared<Topology>(*cell.topology_file);
    for (auto& [host, own] : topology->platforms) {
      own.name = proper_name("platform", own.name);
    }
    cell.topology_file = topologies_[cell.topology] = std::move(topology);
  }
}

void Catalog::read_traffic_of(Cell& cell) {
  if (const auto read = traffic_.find(cell.traffic); read != traffic_.end()) {
    cell.traffic_file = read->second;
  }
  load_traffic(cell);
  if (cell.traffic_file) {
    traffic_.emplace(cell.traffic, cell.traffic_file);
  }
}

void Catalog::describe_hosts(Cell& cell, const std::string& platform_name,
                             const std::string& software_name) {
  cell.descriptions.reset();
  NamedDescriptions named;
  if (has_setting(cell, "sender_platform")) {
    cell.sender_platform = proper_name("platform", cell.sender_platform);
    try {
      named.platforms[cell.sender_platform] = platform(cell.sender_platform).platform;
    } catch (const SettingError& error) {
      throw SettingError("sender_platform",
                         std::string(error.what()).substr(error.setting().size() + 2));
    }
  }
  if (cell.topology_file) {
    for (const auto& entry : cell.topology_file->platforms) {
      const Topology::OwnPlatform& own = entry.second;
      located(own.where,
              [&] { named.platforms.try_emplace(own.name, platform(own.name).platform); });
    }
  }
  if (named.platforms.empty() && !cell.traffic_file) {
    return;
  }
  named.platforms[platform_name] = platform(platform_name).platform;
  const auto add_software = [&](const std::string& name) {
    for (const auto& entry : named.platforms) {
      named.software.try_emplace({name, entry.first},
                                 software(proper_name("software", name), entry.first));
    }
  };
  add_software(software_name);
  if (cell.traffic_file) {
    for (const FlowKind& kind : cell.traffic_file->kinds) {
      if (const Assignment* const own = find_named(kind.settings, "software")) {
        located(kind.where, [&] { add_software(to_text(own->value)); });
      }
    }
  }
  cell.descriptions = std::make_shared<const NamedDescriptions>(std::move(named));
}

Setup Catalog::resolve(Cell cell) {
  if (cell.is_llm_step()) {
    default_to(cell, "software", std::string("nccl"));
  }
  const std::string platform_name = proper_name("platform", cell.platform);
  const std::string software_name = proper_name("software", cell.software);
  cell.platform = cell.platform.empty() ? "" : platform_name;
  cell.software = cell.software.empty() ? "" : software_name;
  const Platform& hardware = platform(platform_name).platform;
  read_topology_of(cell);
  read_traffic_of(cell);
  describe_hosts(cell, platform_name, software_name);
  Setup setup = make_setup(std::move(cell), hardware, software(software_name, platform_name));
  if (setup.cell.traffic_file) {
    check_traffic(setup);
  }
  return setup;
}

}  // namespace wiretwin
