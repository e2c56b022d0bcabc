// Everything that a backend needs to run one cell.
#pragma once

#include "model/cell.h"
#include "model/platform.h"
#include "model/software.h"

namespace wiretwin {

/// The descriptions belong to the Catalog that made it.
struct Setup {
  bool is_stated(std::string_view setting) const;

  Cell cell;
  const Platform& platform;
  const Software& software;
  decltype(Cell::known) stated;  ///< The settings that the user gave, as against defaults.
  Count rep = 1;                 ///< Which repeat; each draws other random numbers.
};

/// Fills in the settings that the platform or the software decides, and checks that the settings
/// fit together. Throws SettingError.
void complete_cell(Cell& cell, const Platform& platform, const Software& software);

}  // namespace wiretwin
