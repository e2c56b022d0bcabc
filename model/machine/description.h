// What platform and software files share: named values, each with a unit and an origin.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/error.h"
#include "model/base/field.h"
#include "model/base/yaml_tree.h"

namespace wiretwin {

/// A `tuned` value was chosen by eye, with measurements in view.
enum class Origin { spec, fitted, estimated, tuned };
inline constexpr auto kOriginNames =
    std::to_array<std::string_view>({"spec", "fitted", "estimated", "tuned"});

/// Whether neither a specification nor a fit stands behind such a value.
constexpr bool is_estimate(Origin origin) {
  return origin == Origin::estimated || origin == Origin::tuned;
}

/// The `source` of an estimate that has none.
inline constexpr std::string_view kNoSource = "none";

/// A value as its file gives it.
struct StatedValue {
  std::string text;
  Origin origin = Origin::estimated;
  std::string source;
  std::optional<double> uncertainty_pct;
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
inline constexpr Domain kErrorDomain = Domain::real(0, 300, Unit::percent);
inline constexpr Domain kWaitDomain = Domain::real(0, 1e6, Unit::microseconds);

/// A value in use, for saying what a prediction rests on and for the reference page.
struct Provenance {
  std::string name;
  Origin origin{};
  std::string source;
  /// One standard deviation, where its file gives one.
  std::optional<double> uncertainty_pct;
  Value value;
  Domain domain;
  std::string_view help;
  std::string_view stages;
};

/// Shared, so that a platform or profile is cheap to copy.
using Provenances = std::shared_ptr<const std::vector<Provenance>>;

/// Goes through the tables of a platform or profile, and may set each value.
class ValueVisitor {
 public:
  virtual ~ValueVisitor() = default;

  template <class Owner, std::size_t Size>
  void visit(std::string_view prefix, const std::array<Parameter<Owner>, Size>& table,
             Owner& owner) {
    section_ = &owner;
    for (const Parameter<Owner>& entry : table) {
      const Value value = value_for({.name = std::string(prefix) + std::string(entry.name),
                                     .domain = entry.domain,
                                     .help = entry.help,
                                     .stages = entry.stages});
      if (is_known(value)) {
        entry.put(owner, value);
      }
    }
  }

  /// Asked of the sections that a file may leave out.
  virtual bool wants_section(std::string_view /*prefix*/) const { return true; }

 protected:
  /// The part of the platform or profile that is being visited.
  const void* section() const { return section_; }

 private:
  /// Unknown leaves the value as it is.
  virtual Value value_for(Provenance wanted) = 0;

  const void* section_ = nullptr;
};

/// Sets every value from a file's.
class Binder final : public ValueVisitor {
 public:
  Binder(const StatedValues& values, std::string file) : values_(values), file_(std::move(file)) {}

  bool wants_section(std::string_view prefix) const override;

  /// Throws InputError if a stated value belongs to no table.
  Provenances finish();

 private:
  Value value_for(Provenance wanted) override;

  const StatedValues& values_;
  std::string file_;
  std::vector<Provenance> taken_;
};

/// Sets none, and notes what there is.
class Lister final : public ValueVisitor {
 public:
  std::vector<Provenance> values;

 private:
  Value value_for(Provenance wanted) override {
    values.push_back(std::move(wanted));
    return {};
  }
};

}  // namespace wiretwin
