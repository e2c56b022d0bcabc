#include "analysis/least.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "model/base/text.h"
#include "model/rows/unsent.h"

namespace wiretwin {
namespace {

constexpr double kSizeResolution = 0.005;
/// A few queues double; rings and buffers may have far to go.
constexpr double kFewThings = 32;
constexpr double kLargeStep = 8;
/// A stage this busy on average is too slow, and no buffer helps for long.
constexpr double kSaturated = 0.97;
/// One this busy never catches up.
constexpr double kNeverIdle = 0.995;
/// A queue that needs this much more room in a run twice as long is growing.
constexpr double kGrowth = 1.5;
/// Less of a fall in the loss than this is none.
constexpr double kLeastFall = 0.02;

const Variable& searchable(std::string_view name) {
  const Variable& variable = located(
      {"--least"}, [&]() -> const Variable& { return variable_named(canonical_name(name)); });
  if (variable.domain.kind != Domain::Kind::whole) {
    throw InputError(
        {"--least"},
        fmt::format("{} is no count or size; name one such as rx_depth, rx_queues or switch.buffer",
                    variable.name));
  }
  return variable;
}

const StageUse* saturated_stage(const Row& row, double load = kSaturated) {
  const auto found = std::ranges::find_if(
      row.stages.rbegin(), row.stages.rend(),
      [&](const StageUse& stage) { return !stage.is_wait && stage.load >= load; });
  return found == row.stages.rend() ? nullptr : &*found;
}

std::string reason_in(const Row& row) {
  const StageUse* const stage = saturated_stage(row);
  return stage == nullptr ? "" : fmt::format(", since {} is busy all the time", stage->name);
}

class Bracket {
 public:
  Bracket(const Backend& trials, const Setup& setup, const Variable& variable)
      : trials_(trials), setup_(setup), variable_(variable), low_(variable.domain.min - 1) {}

  Row search() {
    const Value start = variable_.read(setup_);
    lossy_ = trials_.run(setup_);
    if (!rate_of(lossy_)) {
      return std::move(lossy_);
    }
    if (!lossy_.outcome.loss_pct) {
      return failed(fmt::format("this cell has no loss_pct by which to choose {}", variable_.name));
    }
    if (!std::holds_alternative<double>(start)) {
      return failed(fmt::format("this cell has no {} to search for", variable_.name));
    }
    record(std::get<double>(start), lossy_);
    raise();
    if (!has_passed_) {
      return failure();
    }
    narrow();
    if (!holds_for_longer(high_)) {
      const StageUse* const stage = saturated_stage(best_, kNeverIdle);
      if (stage != nullptr || !holds_for_longer(std::ceil(kGrowth * high_))) {
        return failed(
            fmt::format("no value of {} ends the loss: {:.0f} lasts for duration_s, but the queue "
                        "only grows{}. See explain",
                        variable_.name, high_, reason_in(best_)));
      }
      add_note(best_, {.text = "a run twice as long needs a little more"});
    }
    best_.outcome.note = fmt::format("the least {} that loses nothing{}, of {} tried{}{}",
                                     variable_.name, high_ - low_ > 1 ? ", to 0.5%" : "", tried_,
                                     best_.outcome.note.empty() ? "" : "; ", best_.outcome.note);
    return std::move(best_);
  }

 private:
  bool passes(const Row& row, double value) const {
    // What is on its way when a pause is sent needs room too.
    const bool overflows =
        variable_.name == "switch.buffer" && row.outcome.peak_switch_bytes > value;
    return missing_pct(row) == 0 && row.outcome.rnr_retries.value_or(0) == 0 && !overflows;
  }

  /// True also if there can be no such run.
  bool holds_for_longer(double value) const {
    try {
      const Setup longer = with_changes(
          setup_, std::array{Assignment{variable_.name, std::min(value, variable_.domain.max)},
                             Assignment{"duration_s", 2 * to_seconds(setup_.cell.duration)}});
      return passes(trials_.run(longer), value);
    } catch (const InputError&) {
      return true;
    }
  }

  void record(double value, Row row) {
    ++tried_;
    if (passes(row, value)) {
      high_ = value;
      best_ = std::move(row);
      has_passed_ = true;
    } else {
      low_ = value;
      lossy_ = std::move(row);
    }
  }

  /// Returns false for a value that does not suit the cell's other settings.
  bool attempt(double value) {
    std::optional<Setup> changed;
    try {
      changed.emplace(with_changes(setup_, std::array{Assignment{variable_.name, value}}));
    } catch (const InputError&) {
      return false;
    }
    changed->trace_slices = setup_.trace_slices;
    record(value, trials_.run(*changed));
    return true;
  }

  void raise() {
    while (!has_passed_ && low_ < variable_.domain.max) {
      const double before = missing_pct(lossy_).value_or(0);
      const double step = low_ < kFewThings && !variable_.name.ends_with("depth") ? 2 : kLargeStep;
      if (!attempt(std::min(std::max(low_ * step, 1.0), variable_.domain.max))) {
        return;
      }
      if (!has_passed_ && before > 0 && saturated_stage(lossy_) != nullptr &&
          missing_pct(lossy_) > before * (1 - kLeastFall)) {
        return;
      }
    }
  }

  void narrow() {
    // A ring as deep as it ever got is likely to be the answer.
    const double peak = variable_.name == "rx_depth" ? best_.outcome.peak_ring.value_or(0) : 0;
    for (const double guess : {peak, peak - 1}) {
      if (guess > std::max(low_, 0.0) && guess < high_) {
        attempt(guess);
      }
    }
    const double resolution = variable_.domain.unit == Unit::bytes ? kSizeResolution : 0;
    while (high_ - low_ > std::max(1.0, resolution * high_)) {
      const double middle =
          std::clamp(std::round(std::sqrt(std::max(low_, 1.0) * high_)), low_ + 1, high_ - 1);
      low_ = attempt(middle) ? low_ : middle;
    }
  }

  Row failure() const {
    const Outcome& last = lossy_.outcome;
    std::string why = "there is no prediction";
    if (last.loss_pct > 0) {
      why =
          fmt::format("{:.3g}% is still lost, {}", last.loss_pct.value_or(0), places_of_loss(last));
    } else if (lossy_.unsent_pct > 0) {
      why = fmt::format("{:.3g}% is still never sent", lossy_.unsent_pct);
    } else if (last.rnr_retries > 0) {
      why = "sends still find no receive";
    }
    return failed(fmt::format("no value of {} ends the loss: with {:.0f}, {}{}. See explain",
                              variable_.name, low_, why, reason_in(lossy_)));
  }

  Row failed(std::string why) const {
    const Outcome& last = lossy_.outcome;
    Row row{.cell = setup_.cell,
            .outcome = {
                .source = last.source, .status = Status::failed, .bottleneck = last.bottleneck}};
    add_note(row, {.text = std::move(why)});
    return row;
  }

  const Backend& trials_;
  const Setup& setup_;
  const Variable& variable_;
  double low_;  ///< The highest value known to fail.
  double high_ = 0;
  bool has_passed_ = false;
  Row lossy_;
  Row best_;
  int tried_ = 0;
};

}  // namespace

LeastSearch::LeastSearch(const Backend& trials, std::string_view name)
    : trials_(trials), variable_(searchable(name)) {}

Row LeastSearch::run(const Setup& setup) const {
  return Bracket(trials_, setup, variable_).search();
}

std::string places_of_loss(const Outcome& outcome) {
  std::vector<std::pair<double, std::string_view>> places{
      {outcome.drops_switch.value_or(0), "at a switch"},
      {outcome.drops_nic.value_or(0), "at the receiving NIC"},
      {outcome.drops_ring.value_or(0), "at the receive ring"},
      {outcome.drops_socket.value_or(0), "at the socket's buffer"}};
  std::erase_if(places, [](const auto& place) { return place.first == 0; });
  double all = 0;
  for (const auto& [drops, words] : places) {
    all += drops;
  }
  std::vector<std::string> parts;
  parts.reserve(places.size());
  for (const auto& [drops, words] : places) {
    parts.push_back(places.size() == 1
                        ? std::string(words)
                        : fmt::format("{:.3g}% of them {}", 100 * drops / all, words));
  }
  return fmt::to_string(fmt::join(parts, " and "));
}

}  // namespace wiretwin
