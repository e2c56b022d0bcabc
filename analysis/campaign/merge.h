// Keeps a campaign up to date as parts of it are run again.
#pragma once

#include <string>
#include <vector>

#include "model/run/plan.h"

namespace wiretwin {

struct MergeOptions {
  std::string older_name;  ///< The older file's path, which may hold its date.
  std::string newer_name;
  std::string date;  ///< For the older figures that have none, in place of the name's.
  /// A change that the rows do not show: `all`, or the rows with these `NAME=VALUE` words.
  std::string changed;
  bool same_set_up = false;  ///< Other links, versions and so on are more cells, not a change.
};

struct Merged {
  std::vector<Row> rows;  ///< With only the settings that their files stated.
  std::string summary;
};

/// The older rows in their order, with newer figures in their places, and then the new cells.
/// The other figures become `carried-forward`, or `pending` if their set-up has changed. A run
/// that failed replaces no figure. Throws InputError.
Merged merge(const Plan& older, const Plan& newer, const MergeOptions& options);

/// Only the `pending` and `deferred` rows. Throws InputError if no row has a status.
Plan waiting_rows(const Plan& campaign);

}  // namespace wiretwin
