// Says why a suspect is believed, and how to tell it from the next.
#pragma once

#include <span>
#include <string>

#include "analysis/diagnose/ranking.h"

namespace wiretwin::diagnosing {

/// Adds a sentence, unless it is empty.
void append(std::string& text, const std::string& sentence);

/// Such as `64 KiB`.
std::string size_in_words(Bytes size);

/// The measured rate beside the predicted one, and any ceiling that it breaks.
std::string standing_of(const Measurement& measurement);

/// Empty unless the cell is slow, and a healthy neighbour moves more packets but fewer bytes.
std::string bytes_not_packets(const Measurement& measurement,
                              std::span<const Measurement* const> neighbours);

/// What the suspect gives in the simulator, here and for the neighbours.
std::string evidence_for(const Suspect& suspect, const Measurement& measurement,
                         std::span<const Measurement* const> neighbours);

/// All but the first, each with its simulated rate and the command that would confirm it.
std::string others_listed(std::span<const Suspect> suspects);

/// The measurement on which the two differ most.
std::string telling_apart(const Suspect& first, const Suspect& second,
                          const Measurement& measurement, SimulationCache& trials);

}  // namespace wiretwin::diagnosing
