#include "analysis/least.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "model/base/text.h"

namespace wiretwin {
namespace {

constexpr double kSizeResolution = 0.005;
/// A few queues double; rings and buffers may have far to go.
constexpr double kFewThings = 32;
constexpr double kLargeStep = 8;
/// A stage this busy on average is too slow, and no buffer helps for long.
constexpr double kSaturated = 0.97;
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

bool loses_nothing(const Row& row) {
  return row.outcome.loss_pct == 0 && row.outcome.rnr_retries.value_or(0) == 0;
}

const StageUse* saturated_stage(const Row& row) {
  const auto found = std::ranges::find_if(
      row.stages.rbegin(), row.stages.rend(),
      [](const StageUse& stage) { return !stage.is_wait && stage.load >= kSaturated; });
  return found == row.stages.rend() ? nullptr : &*found;
}

class Bracket {
 public:
  Bracket(const Backend& trials, const Setup& setup, const Variable& variable)
      : trials_(trials), setup_(setup), variable_(variable), low_(variable.domain.min - 1) {}

  Row search() {
    const Value start = variable_.read(setup_);
    lossy_ = trials_.run(setup_);
    if (!lossy_.outcome.loss_pct || !std::holds_alternative<double>(start)) {
      add_note(lossy_, {.text = fmt::format("there is no least {} to search for in this cell",
                                            variable_.name)});
      return std::move(lossy_);
    }
    record(std::get<double>(start), lossy_);
    raise();
    if (!best_) {
      return failure();
    }
    narrow();
    best_->outcome.note = fmt::format("the least {} that loses nothing{}, of {} tried{}{}",
                                      variable_.name, high_ - low_ > 1 ? ", to 0.5%" : "", tried_,
                                      best_->outcome.note.empty() ? "" : "; ", best_->outcome.note);
    return std::move(*best_);
  }

 private:
  void record(double value, Row row) {
    ++tried_;
    if (loses_nothing(row)) {
      high_ = value;
      best_ = std::move(row);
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
    changed->lists_flows = setup_.lists_flows;
    changed->trace_slices = setup_.trace_slices;
    record(value, trials_.run(*changed));
    return true;
  }

  void raise() {
    while (!best_ && low_ < variable_.domain.max) {
      const double before = lossy_.outcome.loss_pct.value_or(0);
      const double step = low_ < kFewThings && !variable_.name.ends_with("depth") ? 2 : kLargeStep;
      if (!attempt(std::min(std::max(low_ * step, 1.0), variable_.domain.max))) {
        return;
      }
      if (!best_ && before > 0 && saturated_stage(lossy_) != nullptr &&
          lossy_.outcome.loss_pct > before * (1 - kLeastFall)) {
        return;
      }
    }
  }

  void narrow() {
    // A ring as deep as it ever got is likely to be the answer.
    const double peak = variable_.name == "rx_depth" ? best_->outcome.peak_ring.value_or(0) : 0;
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
    std::string why = last.loss_pct > 0
                          ? fmt::format("{:.3g}% is still lost, {}", last.loss_pct.value_or(0),
                                        places_of_loss(last))
                      : last.rnr_retries > 0 ? "sends still find no receive"
                                             : "there is no prediction";
    if (const StageUse* const stage = saturated_stage(lossy_)) {
      why += fmt::format(", since {} is busy all the time", stage->name);
    }
    Row row{.cell = setup_.cell,
            .outcome = {
                .source = last.source, .status = Status::failed, .bottleneck = last.bottleneck}};
    add_note(row, {.text = fmt::format("no value of {} ends the loss: with {:.0f}, {}. See explain",
                                       variable_.name, low_, why)});
    return row;
  }

  const Backend& trials_;
  const Setup& setup_;
  const Variable& variable_;
  double low_;  ///< The highest value known to fail.
  double high_ = 0;
  Row lossy_;
  std::optional<Row> best_;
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
