#include "analysis/explain/wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/explain/headroom.h"
#include "analysis/least.h"
#include "model/base/text.h"
#include "model/rows/row_writer.h"
#include "model/rows/unsent.h"

namespace wiretwin {
namespace {

constexpr std::size_t kBarWidth = 20;
constexpr double kFull = 0.97;
/// Below this a stage's headroom is too large to matter, and a wait too short.
constexpr double kSlight = 0.1;
constexpr double kShortUs = 10;

/// The heading of the cell's table in `predict`.
std::string heading_of(const Row& row, std::size_t width) {
  const std::string table = format_styled_table(std::span(&row, 1), {.width = width});
  return table.substr(0, table.find("\n\n") + 1);
}

/// Four digits, and never an exponent.
std::string microseconds_in_words(double us) {
  return us < 1e3 ? fmt::format("{:.4g} us", us) : fmt::format("{:.0f} us", us);
}

std::string peaks_of(const Row& row) {
  const Outcome& outcome = row.outcome;
  std::string text;
  if (outcome.peak_ring && row.cell.rx_depth > 0) {
    text += fmt::format("The receive ring peaks at {:.0f} of {}.\n", *outcome.peak_ring,
                        row.cell.rx_depth);
  }
  if (outcome.peak_switch_bytes > 0) {
    text += fmt::format("The fullest switch holds {:.0f} bytes.\n",
                        outcome.peak_switch_bytes.value_or(0));
  }
  if (outcome.result_latency_p99_us) {
    text += fmt::format("99% of the results come within {}.\n",
                        microseconds_in_words(*outcome.result_latency_p99_us));
  }
  return text;
}

std::string summary_of_success(const Row& row, double headroom_pct) {
  const Cell& cell = row.cell;
  const StageUse busiest = busiest_stage(row);
  const double factor = 1 + headroom_pct / 100;
  std::string why = "the";
  if (cell.has_bursts()) {
    why = fmt::format("bursts of {} still pass. On average the",
                      microseconds_in_words(factor * to_microseconds(cell.burst_time)));
  } else if (cell.has_stalls()) {
    why = fmt::format("{:.4g} Gb/s still passes. On average the", factor * cell.target.in_gbps());
  }
  return fmt::format(
      "It keeps up: {:.4g} Gb/s{}, with no loss.\nThe headroom is {:.0f}%: {} busiest stage, {}, "
      "is {:.3g}% busy.\n{}",
      row.outcome.gbps.value_or(0), cell.has_bursts() ? " on average" : "", headroom_pct, why,
      busiest.name, 100 * busiest.load, peaks_of(row));
}

std::string summary_of(const Explanation& explanation) {
  const Row& row = explanation.row;
  if (explanation.headroom_pct) {
    return summary_of_success(row, *explanation.headroom_pct);
  }
  const Outcome& outcome = row.outcome;
  std::string text =
      row.cell.is_collective()
          ? fmt::format("Predicted: {:.1f} us, a bus bandwidth of {:.4g} GB/s",
                        outcome.time_us.value_or(0), outcome.busbw_gbps.value_or(0) / 8)
          : fmt::format("Predicted: {:.4g} Gb/s", outcome.gbps.value_or(0));
  if (row.cell.is_llm_step()) {
    text = fmt::format(
        "Predicted: {:.4g} ms a step, or {:.4g} tokens a second. The network takes {:.1f}% of that",
        outcome.time_us.value_or(0) / 1e3, outcome.tokens_per_s.value_or(0),
        outcome.network_pct.value_or(0));
  } else if (row.cell.has_traffic_file() && outcome.time_us) {
    text += fmt::format(", and the last flow ends after {:.1f} us", *outcome.time_us);
  } else if (const Figure latency = time_to_shorten(row)) {
    text = "Predicted: a latency of " + microseconds_in_words(*latency);
    if (outcome.latency_p50_us_low && outcome.latency_p50_us_high) {
      text += fmt::format(" ({:.3g} to {:.3g})", *outcome.latency_p50_us_low,
                          *outcome.latency_p50_us_high);
    }
  }
  if (row.unsent_pct > 0) {
    text += fmt::format(", with {:.3g}% of the data never sent", row.unsent_pct);
  }
  if (outcome.loss_pct > 0) {
    text += fmt::format(", losing {:.3g}% of the packets, {}", outcome.loss_pct.value_or(0),
                        places_of_loss(outcome));
  }
  text += ".\nThe limit is " + outcome.bottleneck;
  if (const StageUse* const stage = find_named(row.stages, outcome.bottleneck)) {
    text += fmt::format(": {}", stage->help);
  }
  return text + ".\n" + (row.cell.has_bursts() || row.cell.has_stalls() ? peaks_of(row) : "");
}

std::string headroom_of(const StageUse& stage, const Row& row) {
  if (stage.name == row.outcome.bottleneck && stage.is_wait) {
    return "waiting: the limit";
  }
  if (stage.name == row.outcome.bottleneck) {
    return row.cell.has_bursts() && stage.load < kFull ? "the limit, during a burst" : "the limit";
  }
  if (stage.is_wait) {
    return "waiting";
  }
  if (stage.load >= kFull) {
    return "full too";
  }
  return stage.load < kSlight ? "nearly idle"
                              : fmt::format("room for {:.0f}% more", 100 / stage.load - 100);
}

std::string stages_of(const Row& row) {
  constexpr std::string_view kLine = "  {:<13}  {:<{}}  {:>4}  {}\n";
  std::string text = fmt::format(kLine, "stage", "", kBarWidth, "load", "headroom");
  for (const StageUse& stage : row.stages) {
    if (stage.is_wait && stage.load < kSlight && stage.name != row.outcome.bottleneck) {
      continue;
    }
    std::string bar(static_cast<std::size_t>(std::lround(stage.load * kBarWidth)),
                    stage.is_wait ? '~' : '#');
    bar.resize(kBarWidth, '.');
    text += fmt::format(kLine, stage.name, bar, kBarWidth, fmt::format("{:.0f}%", 100 * stage.load),
                        headroom_of(stage, row));
  }
  return text;
}

std::string gain_of(const Trial& trial) {
  if (!trial.gain_pct) {
    return "-";
  }
  return std::abs(*trial.gain_pct) < kLeastGainPct ? fmt::format("{:+.1f}%", *trial.gain_pct)
                                                   : fmt::format("{:+.0f}%", *trial.gain_pct);
}

std::string label_of(const Trial& trial) {
  return fmt::format("{} ({})", trial.change.words, settings_of(trial.change));
}

std::string ranking_of(std::span<const Trial> helpful, const Row& row) {
  if (helpful.empty()) {
    return {};
  }
  constexpr std::string_view kLine = "  {:<8}  {:>6}  {:>7}  {:>6}  {:<13}  {}\n";
  const auto time_of = [](const Row& any) {
    return any.outcome.time_us ? any.outcome.time_us : time_to_shorten(any);
  };
  const bool is_in_ms = row.cell.is_llm_step();
  const char* const time_unit = is_in_ms ? "ms" : "us";
  std::string text =
      fmt::format("\nWhat would help, {}:\n", needs_cure(row)
                                                  ? "with those that end the loss first"
                                                  : "by least effort and then by most gain") +
      fmt::format(kLine, "effort", "gain", time_of(helpful.front().row) ? time_unit : "Gb/s",
                  "loss", "next limit", "change");
  for (const Trial& trial : helpful) {
    const Outcome& outcome = trial.row.outcome;
    const Figure time = is_in_ms ? outcome.time_us.value_or(0) / 1e3 : time_of(trial.row);
    const double loss = missing_pct(trial.row).value_or(0);
    text += fmt::format(kLine, name_of(trial.change.effort), gain_of(trial),
                        time ? fmt::format("{:.{}f}", *time, *time < kShortUs ? 2 : 1)
                             : fmt::format("{:.4g}", outcome.gbps.value_or(0)),
                        loss > 0 ? fmt::format("{:.3g}%", loss) : "none", outcome.bottleneck,
                        label_of(trial));
  }
  return text;
}

std::string list_of_useless(std::span<const Trial> useless, const Row& row) {
  std::string text = useless.empty() ? "" : "\nWhat would not help:\n";
  for (const Trial& trial : useless) {
    const Outcome& outcome = trial.row.outcome;
    text += "  " + label_of(trial);
    if (!rate_of(trial.row)) {
      text += ": unknown, because " + printable(outcome.note);
    } else if (trial.gain_pct.value_or(0) <= -kLeastGainPct) {
      text += ": worse, " + gain_of(trial);
    } else if (trial.gain_pct >= kLeastGainPct &&
               outcome.loss_pct > row.outcome.loss_pct.value_or(0)) {
      text +=
          fmt::format(": {}, but it loses {:.3g}%", gain_of(trial), outcome.loss_pct.value_or(0));
    } else if (row.cell.is_llm_step()) {
      text += ": " + gain_of(trial);
    } else if (trial.row.unsent_pct > 0 && row.unsent_pct == 0) {
      text += fmt::format(": {:.3g}% is then never sent", trial.row.unsent_pct);
    }
    text += '\n';
  }
  return text;
}

std::string format_one(const Explanation& explanation, std::size_t width) {
  const Row& row = explanation.row;
  std::string start = answer_of(explanation) + "\n" + heading_of(row, width);
  if (!rate_of(row)) {
    return start;
  }
  const std::vector<Trial>& trials = explanation.trials;
  const auto useless = std::ranges::find(trials, false, &Trial::helps);
  return start + "\n" + stages_of(row) +
         (keeps_up(row) ? ""
                        : ranking_of({trials.begin(), useless}, row) +
                              list_of_useless({useless, trials.end()}, row)) +
         (row.outcome.note.empty() ? "" : "\nNote: " + printable(row.outcome.note) + ".\n");
}

}  // namespace

std::string answer_of(const Explanation& explanation) {
  const Row& row = explanation.row;
  if (!rate_of(row)) {
    return "No prediction: " + printable(row.outcome.note) + ".\n";
  }
  if (keeps_up(row)) {
    return summary_of(explanation) + "Nothing needs to change.\n";
  }
  if (explanation.trials.empty() || !explanation.trials.front().helps) {
    return summary_of(explanation) +
           fmt::format("No change that was tried gains {}% or more.\n", kLeastGainPct);
  }
  const Trial& first = explanation.trials.front();
  return summary_of(explanation) +
         fmt::format("Try first: {}.{}\n", label_of(first),
                     first.gain_pct >= kLeastGainPct
                         ? fmt::format(" It gains {:.0f}%.", first.gain_pct.value_or(0))
                         : "");
}

std::string format_explanations(std::span<const Explanation> explanations, std::size_t width) {
  std::vector<std::string> texts(explanations.size());
  std::ranges::transform(explanations, texts.begin(),
                         [&](const Explanation& one) { return format_one(one, width); });
  return fmt::to_string(fmt::join(texts, "\n" + std::string(80, '-') + "\n"));
}

}  // namespace wiretwin
