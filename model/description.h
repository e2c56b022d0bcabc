// What platform and software files share: named values, each with a unit and an origin.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/error.h"
#include "model/field.h"
#include "model/yaml_tree.h"

namespace wiretwin {

enum class Origin { spec, fitted, estimated };
inline constexpr auto kOriginNames =
    std::to_array<std::string_view>({"spec", "fitted", "estimated"});

/// A value as its file gives it.
struct StatedValue {
  std::string text;
  Origin origin = Origin::estimated;
  std::string source;
  Location where;
};

/// By dotted name, such as `pcie.lanes`.
using StatedValues = std::map<std::string, StatedValue>;

/// Reads a map of sections, each a map of values.
StatedValues read_sections(std::span<const YamlNode> sections);

/// Adds the values of `base` that `values` lacks.
void inherit(StatedValues& values, const StatedValues& base);

template <class Owner>
struct Parameter : Field<Owner> {
  /// The stages whose speed it decides, separated by spaces.
  std::string_view stages;
};

template <auto Member>
constexpr auto parameter(std::string_view name, Domain domain, std::string_view stages,
                         std::string_view help) {
  using Owner = decltype(field_detail::owner_of(Member));
  return Parameter<Owner>{field<Member>(name, domain, help), stages};
}

inline constexpr Domain kCostDomain = Domain::real(0, 1e7, Unit::nanoseconds);
inline constexpr Domain kWaitDomain = Domain::real(0, 1e6, Unit::microseconds);

/// A value in use, for saying what a prediction rests on and for the reference page.
struct Provenance {
  std::string name;
  Origin origin{};
  std::string source;
  Value value;
  Domain domain;
  std::string_view help;
  std::string_view stages;
};

/// Moves stated values into typed structs, table by table.
class Binder {
 public:
  Binder(const StatedValues& values, std::string file) : values_(values), file_(std::move(file)) {}

  template <class Owner, std::size_t Size>
  void bind(std::string_view prefix, const std::array<Parameter<Owner>, Size>& table,
            Owner& owner) {
    for (const Parameter<Owner>& entry : table) {
      entry.put(owner, take({.name = std::string(prefix) + std::string(entry.name),
                             .domain = entry.domain,
                             .help = entry.help,
                             .stages = entry.stages}));
    }
  }

  bool has_section(std::string_view prefix) const;

  /// Throws InputError if a stated value belongs to no table.
  std::vector<Provenance> finish();

 private:
  Value take(Provenance wanted);

  const StatedValues& values_;
  std::string file_;
  std::vector<Provenance> taken_;
};

}  // namespace wiretwin
