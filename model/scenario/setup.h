// Everything that a backend needs to run one cell.
#pragma once

#include <functional>
#include <memory>

#include "model/machine/platform.h"
#include "model/machine/software.h"
#include "model/scenario/cell.h"
#include "model/scenario/settings.h"

namespace wiretwin {

/// The descriptions belong to the Catalog that made it, unless the cell overrides some value.
struct Setup {
  bool is_stated(const Setting& setting) const;
  bool is_stated(std::string_view setting) const { return is_stated(setting_named(setting)); }
  /// The platform's or profile's value of that dotted name, as its file has it, or null.
  const Provenance* described(std::string_view name) const;

  Cell cell;
  const Platform& platform;
  const Software& software;
  decltype(Cell::known) stated;  ///< The settings that the user gave, as against defaults.
  Count rep = 1;                 ///< Which repeat; each draws other random numbers.
  Count trace_slices = 0;        ///< The most that the row's timeline may hold; 0 records none.
  std::shared_ptr<const void> overridden_descriptions;
  /// If set, a backend may call it during a long run, with the share that is done.
  std::function<void(double)> on_progress;
  /// If not, a backend may leave a traffic file's `Row::flows` empty, which saves much memory.
  bool lists_flows = true;
};

/// For its random choices. Each repeat has its own.
inline std::uint64_t seed_of(const Setup& setup) {
  return static_cast<std::uint64_t>(setup.cell.seed + (setup.rep << 32));
}

/// Only the cell's overrides, and the files that were read for it.
Cell without_settings(const Cell& cell);
/// Those, and the settings that are not defaults.
Cell stated_cell(const Setup& setup);

/// Gives the cell that value for the named setting, unless it has one.
template <class T>
void default_to(Cell& cell, std::string_view name, const T& value) {
  if (!has_setting(cell, name)) {
    assign(cell, name, value);
  }
}

/// Applies the cell's overrides, gives it all its defaults, and checks that its settings fit
/// together. Throws SettingError.
Setup make_setup(Cell cell, const Platform& platform, const Software& software);

}  // namespace wiretwin
