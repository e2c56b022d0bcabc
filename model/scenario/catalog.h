// Finds platforms, software profiles, topologies and traffic files by name or path, and reads each
// once.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/base/files.h"
#include "model/scenario/setup.h"

namespace wiretwin {

/// A platform or profile file's own values over those of its base.
struct Description {
  StatedValues values;
  std::map<std::string, StatedValues> software_costs;  ///< By profile name.
  std::vector<FittedCells> fitted_cells;
};

/// Before a built-in platform's name, it names that platform as it is before any fit.
inline constexpr std::string_view kPriorsPrefix = "priors/";

/// For values that were found on some other machine.
void take_as_estimates(Description& description);

/// Not thread-safe, but the Setups that it returns are.
class Catalog {
 public:
  /// The built-in files are named `platforms/NAME.yaml` and `software/NAME.yaml`. Platforms may
  /// be made of `parts/NAME.yaml`, and the platform `priors/NAME` is `priors/NAME.yaml`.
  explicit Catalog(std::vector<TextFile> built_in) : built_in_(std::move(built_in)) {}

  /// Gives the cell all its defaults and checks it. Throws SettingError for a fault in the cell,
  /// and InputError for one in a file that it names.
  Setup resolve(Cell cell);

  /// What that value of the setting `platform` or `software` names. Throws InputError.
  Description describe(std::string_view setting, const std::string& name) const;
  /// Builds in a platform that exists only in memory.
  void add_platform(const std::string& name, std::string yaml);
  /// The same for one that takes work to write, which is done only if something names it.
  void add_lazy_platform(const std::string& name, std::function<std::string()> write_yaml);

  /// The built-in values of the setting `platform` or `software`.
  std::vector<std::string_view> built_in_names(std::string_view setting) const;
  /// The built-in file for that value of the setting, or null.
  const TextFile* built_in(std::string_view setting, std::string_view name) const;

 private:
  struct LoadedPlatform {
    Platform platform;
    std::map<std::string, StatedValues> software_costs;  ///< By profile name.
  };

  /// A file's own values over those of its parts. Gives the name of its base, if it has one.
  Description read_description(std::string_view setting, const TextFile& file,
                               std::string& base_name) const;
  Description read_part(const YamlNode& name) const;
  std::vector<std::string_view> names_under(std::string_view folder) const;

  const LoadedPlatform& platform(const std::string& name);
  const Software& software(const std::string& name, const std::string& platform_name);

  /// A built-in name in its own spelling, and the default for none.
  std::string proper_name(std::string_view setting, const std::string& name) const;
  void read_topology_of(Cell& cell);
  void read_traffic_of(Cell& cell);
  /// Loads what the cell's hosts and flows name besides those two, if anything.
  void describe_hosts(Cell& cell, const std::string& platform_name,
                      const std::string& software_name);

  mutable std::vector<TextFile> built_in_;
  mutable std::map<std::string, std::function<std::string()>> unwritten_;  ///< By file name.
  std::map<std::string, LoadedPlatform> platforms_;
  std::map<std::pair<std::string, std::string>, Software> software_;
  std::map<std::string, std::shared_ptr<const Topology>> topologies_;  ///< By path.
  std::map<std::string, std::shared_ptr<const TrafficFile>> traffic_;
};

}  // namespace wiretwin
