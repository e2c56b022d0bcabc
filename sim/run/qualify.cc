#include "sim/run/qualify.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/uncertainty/influence.h"
#include "model/uncertainty/interval.h"

namespace wiretwin::sim {
namespace {

/// An estimate that is out by a factor of two could make such a stage the limit.
constexpr double kLoadThatMatters = 0.5;

}  // namespace

void note_ignored(Row& row, const std::vector<std::string>& ignored) {
  if (!ignored.empty()) {
    add_note(row, {Note::Kind::ignored_settings,
                   fmt::format("the prediction ignores {}, which {} no effect on this cell",
                               fmt::join(ignored, ", "), ignored.size() > 1 ? "have" : "has")});
  }
}

void add_uncertainty(Row& row, const Setup& setup) {
  std::vector<std::string_view> estimates;
  for (const auto& [value, load] : influences(setup, row)) {
    if (is_estimate(value->origin) && load >= kLoadThatMatters) {
      estimates.emplace_back(value->name);
    }
  }
  if (!estimates.empty()) {
    add_note(row, {Note::Kind::estimates,
                   fmt::format("rests on estimates: {}", fmt::join(estimates, " "))});
  }
  set_interval(row, setup);
}

}  // namespace wiretwin::sim
