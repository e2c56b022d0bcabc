#include "analysis/diagnose/evidence.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/collective.h"
#include "model/wire.h"

namespace wiretwin::diagnosing {
namespace {

/// Standard deviations between two figures of a column that a measurement can tell apart.
constexpr double kTellingDistance = 2;
/// The same for the logarithm of two rates.
constexpr double kTellingGap = 0.15;
constexpr double kRoughDoubt = 0.2;

double packet_rate(const Patient& patient) {
  return patient.measured.gbps * 1e9 / counted_bytes(patient.row.cell).bits();
}

/// The row's other columns, where they take a side between the suspect and a sound machine.
std::string other_columns(const Suspect& suspect, const Patient& patient) {
  std::string text;
  const std::vector<Contrast> sound = contrasts(patient.measured, patient.predicted);
  for (const Contrast& faulty : contrasts(patient.measured, suspect.simulated)) {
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

Figure rate_with(const Suspect& suspect, const Assignment& probe, const Patient& patient,
                 Trials& trials) {
  Changes changes{probe};
  changes.insert(changes.end(), suspect.changes.begin(), suspect.changes.end());
  const std::optional<Symptoms> simulated = trials.run(patient.setup, changes);
  return simulated ? Figure(simulated->gbps * suspect.fault->scale) : std::nullopt;
}

}  // namespace

void append(std::string& text, const std::string& sentence) {
  if (!sentence.empty()) {
    text += (text.empty() ? "" : " ") + sentence;
  }
}

std::string standing_of(const Patient& patient) {
  std::string text = fmt::format("Measured {} Gb/s; the model gives {}.",
                                 rounded(patient.measured.gbps), rounded(patient.predicted.gbps));
  if (const Cell& cell = patient.row.cell; cell.is_collective()) {
    const double bus = bus_factor(cell.collective, cell.ranks) / 8;
    append(text,
           fmt::format("Those are size over time. As bus bandwidth it is {} GB/s against {}, or "
                       "{:.0f}% of the expected rate.",
                       rounded(patient.measured.gbps * bus), rounded(patient.predicted.gbps * bus),
                       100 * patient.measured.gbps / patient.predicted.gbps));
  }
  if (patient.row.judgement.verdict == Verdict::impossible) {
    append(text, fmt::format("That is impossible: {}.", patient.row.judgement.reason));
  }
  return text;
}

std::string bytes_not_packets(const Patient& patient, std::span<const Patient* const> neighbours) {
  if (patient.row.cell.transport != Transport::dpdk ||
      patient.measured.gbps > patient.predicted.gbps) {
    return {};
  }
  const auto faster = std::ranges::find_if(neighbours, [&](const Patient* other) {
    return other->row.cell.transport == patient.row.cell.transport && !other->disagrees() &&
           other->measured.gbps < patient.measured.gbps &&
           packet_rate(*other) > 1.2 * packet_rate(patient);
  });
  if (faster == neighbours.end()) {
    return {};
  }
  return fmt::format(
      "At {} B it keeps up with {:.0f} packets a second, against {:.0f} here, so the limit is "
      "bytes, not packets.",
      (*faster)->row.cell.payload.count(), packet_rate(**faster), packet_rate(patient));
}

std::string evidence_for(const Suspect& suspect, const Patient& patient,
                         std::span<const Patient* const> neighbours) {
  std::string text;
  if (suspect.fault->scale != 1) {
    text = fmt::format("Corrected, the figure is {} Gb/s.",
                       rounded(patient.measured.gbps / suspect.fault->scale));
  } else if (suspect.fault->known_state) {
    text = fmt::format("In this state it gives {}.", rounded(suspect.simulated.gbps));
  } else if (!suspect.changes.empty()) {
    text = fmt::format("With {} it gives {}, limited by {}.", text_of(suspect.changes),
                       rounded(suspect.simulated.gbps), suspect.simulated.bottleneck);
  }
  const double doubt = suspect.simulated.doubt_below;
  if (doubt > kRoughDoubt && suspect.explained == 0 &&
      std::abs(gap(patient.measured.gbps, patient.predicted.gbps)) < 2 * doubt) {
    append(text, "The model is rough there, so the rate alone is weak evidence.");
  }
  append(text, other_columns(suspect, patient));
  if (suspect.explained > 0) {
    append(text, fmt::format("Nearby cells that it explains too: {} of {}.", suspect.explained,
                             neighbours.size()));
  }
  if (suspect.contradicted > 0) {
    append(text, fmt::format("Nearby cells that ran faster than it allows: {} of {}.",
                             suspect.contradicted, neighbours.size()));
  }
  if (suspect.limits_bytes()) {
    append(text, bytes_not_packets(patient, neighbours));
  }
  return text;
}

std::string listed(std::span<const Suspect> suspects) {
  std::string text;
  for (const Suspect& suspect : suspects) {
    append(text, fmt::format("{} ({} Gb/s; see `{}`).", suspect.cause(),
                             rounded(suspect.simulated.gbps), suspect.fault->words.confirm));
  }
  return text;
}

std::string telling_apart(const Suspect& first, const Suspect& second, const Patient& patient,
                          Trials& trials) {
  const std::vector<Contrast> seen = contrasts(patient.measured, first.simulated);
  for (const Contrast& column : contrasts(first.simulated, second.simulated)) {
    if (column.distance > kTellingDistance &&
        std::ranges::count(seen, column.column, &Contrast::column) == 0) {
      return fmt::format("To tell the first two apart, measure {}: {} against {}.", column.column,
                         rounded(column.first), rounded(column.second));
    }
  }
  for (const Assignment& probe : probes_for(patient.row.cell)) {
    const Figure a = rate_with(first, probe, patient, trials);
    const Figure b = rate_with(second, probe, patient, trials);
    if (a && b && std::abs(gap(*a, *b)) > kTellingGap) {
      return fmt::format("To tell the first two apart, measure with {}: {} Gb/s against {}.",
                         text_of({&probe, 1}), rounded(*a), rounded(*b));
    }
  }
  return "Nearby rates would not tell the first two apart; the commands do.";
}

}  // namespace wiretwin::diagnosing
