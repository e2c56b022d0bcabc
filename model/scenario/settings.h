// The one table of settings. The YAML reader, `--set`, the result columns and the reference page
// all come from it.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/base/field.h"
#include "model/scenario/cell.h"

namespace wiretwin {

/// Who decides a setting that a cell leaves out.
enum class DefaultFrom { table, platform, software, nobody };

struct Setting : Field<Cell> {
  /// Unknown if the cell has none.
  Value read(const Cell& cell) const;
  void write(Cell& cell, const Value& value) const;
  Value parse(std::string_view text) const { return domain.parse(name, text); }

  DefaultFrom default_from = DefaultFrom::table;
  std::string_view default_text;
  const void* (*address_in)(const Cell&) = nullptr;
};

std::span<const Setting> settings();

/// Throws SettingError with the nearest name.
const Setting& setting_named(std::string_view name);

/// Gives the cell a value for the named setting, of that member's type.
template <class T>
void assign(Cell& cell, std::string_view name, const T& value) {
  const Setting& setting = setting_named(name);
  setting.write(cell, field_detail::to_value(value, setting.domain));
}

bool has_setting(const Cell& cell, std::string_view name);

/// Makes the setting unknown.
void forget(Cell& cell, std::string_view name);

/// Equal for cells whose settings are equal.
std::string identity(const Cell& cell);

}  // namespace wiretwin
