#include "analysis/loss_free.h"

#include <fmt/format.h>

#include <optional>

#include "model/rows/unsent.h"
#include "model/scenario/timing.h"

namespace wiretwin {
namespace {

constexpr double kResolution = 0.01;
/// The search gives up below this share of the first trial's rate, or below what can be paced.
constexpr double kLowestShare = 1e-3;
constexpr double kLowestGbps = 2e-4;

Row with_note(Row row, const std::string& note) {
  row.outcome.note = note + (row.outcome.note.empty() ? "" : "; " + row.outcome.note);
  return row;
}

}  // namespace

Row LossFreeSearch::run(const Setup& setup) const {
  const auto passes = [&](const Row& row) { return missing_pct(row) <= allowed_loss_pct_; };
  Row last = trials_.run(setup);
  if (!last.outcome.loss_pct) {
    return setup.cell.is_collective() ? with_note(last, "a collective has no rate to search for")
                                      : last;
  }
  if (setup.cell.has_traffic_file()) {
    return with_note(last, "a traffic file's flows have no one rate to search for");
  }
  int trials = 1;
  std::optional<Row> best = passes(last) ? std::optional(last) : std::nullopt;
  // The target is the rate within a burst.
  const double duty = duty_of(setup.cell);
  double high =
      setup.cell.is_paced() ? setup.cell.target.in_gbps() : last.outcome.tx_gbps.value_or(0) / duty;
  double low = best ? high : 0;
  const double lowest = std::max(kLowestShare * high, kLowestGbps);
  for (; high - low > kResolution * high && high > lowest; ++trials) {
    Setup paced = setup;
    paced.cell.target = Rate::gbps(rounded_figure((low + high) / 2));
    last = trials_.run(paced);
    if (last.outcome.has_failed()) {
      return with_note(last, fmt::format("in trial {} of the search", trials + 1));
    }
    if (passes(last)) {
      best = last;
    }
    (passes(last) ? low : high) = paced.cell.target.in_gbps();
  }
  if (best) {
    const Note& found = best->notes.emplace_back(Note::highest_rate(allowed_loss_pct_, trials));
    return with_note(*best, found.text);
  }
  const Outcome& seen = last.outcome;
  last.outcome = {
      .source = seen.source,
      .status = Status::failed,
      .date = seen.date,
      .host = seen.host,
      .versions = seen.versions,
      .note = fmt::format(
          "every rate down to {} Gb/s lost more than {}%; try a smaller batch or deeper buffers",
          rounded_figure(high), allowed_loss_pct_)};
  return last;
}

}  // namespace wiretwin
