// Reads YAML that was written for a Python program, with the same parser and limits as `read_yaml`.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/yaml_tree.h"

namespace wiretwin {

/// A key whose value replaced that of an earlier line.
struct RepeatedKey {
  std::string name;
  Location where;
  int earlier_line = 0;
};

struct YamlDocument {
  std::optional<YamlNode> root;  ///< Of any kind; empty if the file is.
  std::vector<RepeatedKey> repeated_keys;
};

/// As PyYAML has it: keys keep their spelling, the last of a repeated key counts, and `<<` adds
/// another map's entries as defaults. `advice` follows a syntax error. Throws InputError.
YamlDocument read_python_yaml(const TextFile& file, std::string_view advice);

}  // namespace wiretwin
