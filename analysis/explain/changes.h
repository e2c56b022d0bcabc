// The changes that someone might try on a cell. Which of them help is for a backend to say.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/scenario/variable.h"

namespace wiretwin {

/// What a change asks of the user, from least to most.
enum class Effort {
  tuning,    ///< Another value for one of the program's settings.
  scaling,   ///< More connections or pipelines, with their cores.
  traffic,   ///< Sending something else.
  hardware,  ///< Another machine, NIC or cable.
};

inline constexpr auto kEffortNames =
    std::to_array<std::string_view>({"tuning", "scaling", "traffic", "hardware"});

constexpr std::string_view name_of(Effort effort) {
  return kEffortNames.at(static_cast<std::size_t>(effort));
}

struct Change {
  Effort effort{};
  std::string words;  ///< Such as "a second receive queue".
  std::vector<Assignment> assignments;
  double factor = 1;  ///< By which it multiplies its values, if it does.
};

/// Those that apply to the cell's transport and workload. Some may not suit its other settings.
std::vector<Change> changes_for(const Setup& setup);

/// Both at once, for the greater of their efforts.
Change combined(const Change& first, const Change& second);

/// The same step once more, if the change is one.
std::optional<Change> twice_over(Change change);

/// As `--set` takes them, such as `rails=2 pairs=2`.
std::string settings_of(const Change& change);

}  // namespace wiretwin
