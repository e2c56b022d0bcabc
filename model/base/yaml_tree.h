// A YAML document as plain values with line numbers, read within stated limits.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/base/error.h"
#include "model/base/files.h"

namespace wiretwin {

inline constexpr Bytes kYamlSizeLimit = mebibytes(1);
inline constexpr int kYamlDepthLimit = 16;
/// Keys and values, counting each use of an alias in full.
inline constexpr int kYamlNodeLimit = 200'000;
/// The newest format of scenario, platform and profile files.
inline constexpr int kFileVersion = 1;

// NOLINTNEXTLINE(misc-no-recursion): a tree, of bounded depth
struct YamlNode {
  enum class Kind { scalar, list, map };

  /// The map's entry with that key, or null.
  const YamlNode* find(std::string_view key) const;
  /// The scalar's text. Throws InputError for a list or a map.
  const std::string& scalar() const;

  Kind kind = Kind::scalar;
  std::string name;  ///< The key that it stands under, in lower case with underscores.
  std::string text;  ///< Empty for a null.
  std::vector<YamlNode> children;
  Location where;
};

/// The file's one document, which must be a map, less its `version` entry. Throws InputError for
/// bad syntax, duplicate keys, a newer version and anything beyond the limits.
YamlNode read_yaml(const TextFile& file);

}  // namespace wiretwin
