// What the generators of the reference, the man page, completion and the schemas all need.
#pragma once

#include <string>
#include <vector>

#include "model/machine/platform.h"
#include "model/machine/software.h"
#include "model/scenario/settings.h"

namespace wiretwin {

inline std::string default_of(const Setting& setting) {
  switch (setting.default_from) {
    case DefaultFrom::table:
      return "`" + std::string(setting.default_text) + "`";
    case DefaultFrom::platform:
      return "the platform's";
    case DefaultFrom::software:
      return "the software's";
    default:
      return "none";
  }
}

/// Something that a scenario may set.
struct Settable {
  std::string name;
  Domain domain;
  std::string_view help;
};

/// The settings, then the values of platforms and profiles by their dotted names.
inline std::vector<Settable> settables() {
  Lister lister;
  Platform platform;
  Software software;
  visit_values(platform, lister);
  visit_values(software, lister);
  std::vector<Settable> all;
  for (const Setting& setting : settings()) {
    all.push_back({std::string(setting.name), setting.domain, setting.help});
  }
  for (const Provenance& value : lister.values) {
    all.push_back({value.name, value.domain, value.help});
  }
  return all;
}

}  // namespace wiretwin
