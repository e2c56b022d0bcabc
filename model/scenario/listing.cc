#include "model/scenario/listing.h"

#include <fmt/format.h>

#include "model/scenario/unlike_hosts.h"

namespace wiretwin {

std::string default_of(const Setting& setting) {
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

std::vector<Settable> settables() {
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

Provenances values_described(Catalog& catalog, std::string_view setting, std::string_view name) {
  Cell cell;
  if (setting == "software") {
    setting_named(setting).write(cell, std::string(name));
    return catalog.resolve(cell).software.provenance;
  }
  // As the sender's, since one that is only a port can be no cell's own.
  setting_named("sender_platform").write(cell, std::string(name));
  const Setup setup = catalog.resolve(cell);
  return descriptions_of(setup.cell).platforms.at(setup.cell.sender_platform).provenance;
}

std::string value_with_unit(const Provenance& value) {
  const std::string_view unit = symbol(value.domain.unit);
  return fmt::format("{}{}{}", to_text(value.value), unit.empty() ? "" : " ", unit);
}

std::string origin_with_source(const Provenance& value) {
  return fmt::format("{}{}{}", kOriginNames.at(static_cast<std::size_t>(value.origin)),
                     value.source.empty() ? "" : ": ",
                     value.source == kNoSource ? "no source" : value.source);
}

}  // namespace wiretwin
