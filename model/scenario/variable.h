// Whatever a scenario may set or sweep: a setting, or by its dotted name any value of the platform
// or the profile.
//
//   variable_named("pcie.max_payload").write(cell, 512.0);
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "model/scenario/settings.h"
#include "model/scenario/setup.h"

namespace wiretwin {

struct Variable {
  Value parse(std::string_view text) const { return domain.parse(name, text); }
  /// Unknown if the cell has none.
  Value read(const Cell& cell) const;
  void write(Cell& cell, const Value& value) const;
  /// What is in effect, whether or not the cell says so.
  Value read(const Setup& setup) const;

  std::string name;
  Domain domain;
  const Setting* setting = nullptr;  ///< Null for a value of the platform or the profile.
};

/// Null if there is none of that canonical name.
const Variable* find_variable(std::string_view name);

/// Throws SettingError with the nearest name.
const Variable& variable_named(std::string_view name);

struct Assignment {
  std::string name;
  Value value;
};

/// The set-up as if the user had also stated these, which must not name another platform or
/// profile. Defaults that depend on them follow. Thread-safe. Throws SettingError.
Setup with_changes(const Setup& setup, std::span<const Assignment> changes);

}  // namespace wiretwin
