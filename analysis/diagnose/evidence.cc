#include "analysis/diagnose/evidence.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/print_outs.h"
#include "model/network/wire.h"

namespace wiretwin::diagnosing {
namespace {

/// Standard deviations between two figures of a column that a measurement can tell apart.
constexpr double kTellingDistance = 2;
/// The same for the logarithm of two rates.
constexpr double kTellingGap = 0.15;
constexpr double kRoughSigma = 0.2;

double packet_rate(const Measurement& measurement) {
  return measurement.measured.speed * 1e9 / counted_bytes(measurement.row.cell).bits();
}

/// The row's other columns, where they take a side between the suspect and a sound machine.
std::string other_columns(const Suspect& suspect, const Measurement& measurement) {
  std::string text;
  const std::vector<Contrast> sound = contrasts(measurement.measured, measurement.predicted);
  for (const Contrast& faulty : contrasts(measurement.measured, suspect.simulated)) {
    const auto without = std::ranges::find(sound, faulty.column, &Contrast::column);
    if (without != sound.end() && std::abs(without->distance - faulty.distance) > 1) {
      append(text, fmt::format("{}: {} is {}; the model gives {} with it and {} without.",
                               faulty.distance < without->distance ? "For it" : "Against it",
                               faulty.column, rounded(faulty.first), rounded(faulty.second),
                               rounded(without->second)));
    }
  }
  return text;
}

/// Cells near this one, which stress packets, bytes or cores instead.
std::vector<Assignment> probes_for(const Cell& cell) {
  const auto payload = static_cast<double>(cell.payload.count());
  return {{"payload_bytes", std::min(payload * 4, 0x1p23)},
          {"payload_bytes", std::max(std::round(payload / 4), 64.0)},
          {"pairs", static_cast<double>(cell.pairs * 2)}};
}

std::optional<Symptoms> probed(const Suspect& suspect, const Assignment& probe,
                               const Measurement& measurement, SimulationCache& trials) {
  Changes changes{probe};
  changes.insert(changes.end(), suspect.changes.begin(), suspect.changes.end());
  std::optional<Symptoms> simulated =
      trials.run(measurement.setup, changes, measurement.measured.basis);
  if (simulated) {
    simulated->speed *= suspect.fault->scale;
  }
  return simulated;
}

}  // namespace

void append(std::string& text, const std::string& sentence) {
  if (!sentence.empty()) {
    text += (text.empty() ? "" : " ") + sentence;
  }
}

std::string size_in_words(Bytes size) {
  for (const auto& [unit, name] :
       {std::pair{mebibytes(1024), "GiB"}, {mebibytes(1), "MiB"}, {kibibytes(1), "KiB"}}) {
    if (size.count() % unit.count() == 0) {
      return fmt::format("{} {}", size / unit, name);
    }
  }
  return fmt::format("{} B", size.count());
}

std::string standing_of(const Measurement& measurement) {
  const Row& row = measurement.row;
  const bool tells_size = is_print_out(row) && row.cell.transport != Transport::tcp;
  const bool tells_share =
      row.cell.is_collective() && measurement.is_off && measurement.is_slower();
  std::string text = fmt::format(
      "Measured {}{}; the model gives {}{}.", measurement.measured.figure_with_unit(),
      tells_size || (is_print_out(row) && row.cell.is_collective())
          ? " at " + size_in_words(row.cell.payload)
          : "",
      measurement.predicted.figure(),
      tells_share ? fmt::format(", so that is {:.0f}% of the expected rate",
                                100 * measurement.measured.speed / measurement.predicted.speed)
                  : "");
  if (row.judgement.verdict == Verdict::impossible) {
    append(text, fmt::format("That is impossible: {}.", row.judgement.reason));
  }
  return text;
}

std::string bytes_not_packets(const Measurement& measurement,
                              std::span<const Measurement* const> neighbours) {
  if (measurement.row.cell.transport != Transport::dpdk ||
      measurement.measured.basis == Basis::latency ||
      measurement.measured.speed > measurement.predicted.speed) {
    return {};
  }
  const auto faster = std::ranges::find_if(neighbours, [&](const Measurement* other) {
    return other->row.cell.transport == measurement.row.cell.transport &&
           other->measured.basis == Basis::rate && !other->disagrees() &&
           other->measured.speed < measurement.measured.speed &&
           packet_rate(*other) > 1.2 * packet_rate(measurement);
  });
  if (faster == neighbours.end()) {
    return {};
  }
  return fmt::format(
      "At {} B it keeps up with {:.0f} packets a second, against {:.0f} here, so the limit is "
      "bytes, not packets.",
      (*faster)->row.cell.payload.count(), packet_rate(**faster), packet_rate(measurement));
}

std::string evidence_for(const Suspect& suspect, const Measurement& measurement,
                         std::span<const Measurement* const> neighbours) {
  std::string text;
  if (suspect.fault->scale != 1) {
    text = fmt::format("Corrected, the figure is {} Gb/s.",
                       rounded(measurement.measured.speed / suspect.fault->scale));
  } else if (suspect.fault->known_state) {
    text = fmt::format("In this state it gives {}.", suspect.simulated.figure());
  } else if (suspect.fault->at_most && measurement.measured.speed < suspect.simulated.speed) {
    text = fmt::format("With {} it gives {}, and less over one slow interface.",
                       text_of(suspect.changes), suspect.simulated.figure());
  } else if (!suspect.changes.empty()) {
    text = fmt::format("With {} it gives {}, limited by {}.", text_of(suspect.changes),
                       suspect.simulated.figure(), suspect.simulated.bottleneck);
  }
  const double sigma = suspect.simulated.sigma_below;
  if (sigma > kRoughSigma && suspect.explained == 0 &&
      std::abs(gap(measurement.measured.speed, measurement.predicted.speed)) < 2 * sigma) {
    append(text, "The model is rough there, so this figure alone is weak evidence.");
  }
  append(text, other_columns(suspect, measurement));
  if (suspect.explained > 0) {
    append(text, fmt::format("Nearby cells that it explains too: {} of {}.", suspect.explained,
                             neighbours.size()));
  }
  if (suspect.contradicted > 0) {
    append(text, fmt::format("Nearby cells that ran faster than it allows: {} of {}.",
                             suspect.contradicted, neighbours.size()));
  }
  if (suspect.fault->only_on_spark && is_assumed(measurement.row, "platform")) {
    append(text, "That holds if these are Sparks, which the print-out does not state.");
  }
  if (suspect.limits_bytes()) {
    append(text, bytes_not_packets(measurement, neighbours));
  }
  return text;
}

std::string others_listed(std::span<const Suspect> suspects) {
  std::string text;
  for (std::size_t i = 1; i < suspects.size(); ++i) {
    const Suspect& suspect = suspects[i];
    const std::string figure = suspect.simulated.figure_with_unit();
    const bool repeats_words =
        !suspect.blamed.empty() && suspect.fault->words.cause == suspects[i - 1].fault->words.cause;
    append(text, repeats_words
                     ? fmt::format("{}: the same cause ({}).", text_of(suspect.blamed), figure)
                     : fmt::format("{} ({}; see `{}`).", suspect.cause(), figure,
                                   suspect.fault->words.confirm));
  }
  return text;
}

std::string telling_apart(const Suspect& first, const Suspect& second,
                          const Measurement& measurement, SimulationCache& trials) {
  const std::vector<Contrast> seen = contrasts(measurement.measured, first.simulated);
  for (const Contrast& column : contrasts(first.simulated, second.simulated)) {
    if (column.distance > kTellingDistance &&
        std::ranges::count(seen, column.column, &Contrast::column) == 0) {
      return fmt::format("To tell the first two apart, measure {}: {} against {}.", column.column,
                         rounded(column.first), rounded(column.second));
    }
  }
  for (const Assignment& probe : probes_for(measurement.row.cell)) {
    const std::optional<Symptoms> a = probed(first, probe, measurement, trials);
    const std::optional<Symptoms> b = probed(second, probe, measurement, trials);
    if (a && b && std::abs(gap(a->speed, b->speed)) > kTellingGap) {
      return fmt::format("To tell the first two apart, measure with {}: {} against {}.",
                         text_of({&probe, 1}), a->figure_with_unit(), b->figure());
    }
  }
  return fmt::format(
      "Nearby rates would not tell the first two apart; the {}.",
      first.fault->words.confirm == second.fault->words.confirm ? "command does" : "commands do");
}

}  // namespace wiretwin::diagnosing
