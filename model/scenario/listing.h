// What can be set, and what is built in: for `list`, the reference page, completion and the
// schemas.
#pragma once

#include <string>
#include <vector>

#include "model/scenario/catalog.h"

namespace wiretwin {

/// In words, with a literal value between backticks.
std::string default_of(const Setting& setting);

/// Something that a scenario may set.
struct Settable {
  std::string name;
  Domain domain;
  std::string_view help;
};

/// The settings, then the values of platforms and profiles by their dotted names.
std::vector<Settable> settables();

/// The values of a platform or a profile, by its name or its file. `setting` is `platform` or
/// `software`. Throws InputError.
Provenances values_described(Catalog& catalog, std::string_view setting, std::string_view name);

/// Such as `200 Gb/s`.
std::string value_with_unit(const Provenance& value);
/// Such as `spec: PCIe 5.0`.
std::string origin_with_source(const Provenance& value);

}  // namespace wiretwin
