#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/fleet/fleet.h"
#include "model/base/text.h"
#include "model/base/wrap.h"

namespace wiretwin {
namespace {

using Kind = FleetFinding::Kind;
using Side = FleetFinding::Side;
using State = FleetPath::State;

/// More would not fit a terminal.
constexpr std::size_t kWidestMatrix = 16;

std::string claim_of(const FleetFinding& finding) {
  if (finding.kind == Kind::whole_fleet) {
    return finding.has_failed ? "No pair ran" : "The whole fleet is below the model";
  }
  const std::string& first = finding.hosts.front();
  if (finding.kind == Kind::host) {
    if (finding.side == Side::both) {
      return fmt::format("Host {} is {}", first, finding.has_failed ? "unreachable" : "slow");
    }
    const bool sends = finding.side == Side::sending;
    return finding.has_failed
               ? fmt::format("Host {} cannot {}", first, sends ? "send" : "receive")
               : fmt::format("Host {} is slow at {}", first, sends ? "sending" : "receiving");
  }
  const std::string ends =
      fmt::format(fmt::runtime(finding.side == Side::both ? "between {} and {}" : "from {} to {}"),
                  first, finding.hosts.back());
  const std::string_view fault = finding.has_failed ? "broken" : "slow";
  if (finding.kind == Kind::link) {
    return fmt::format("The link {} is {}", ends, fault);
  }
  return fmt::format("Too few pairs to tell whether {} or the link {} is {}",
                     fmt::join(finding.suspects, ", "), ends, fault);
}

std::string advice_on(const FleetFinding& finding) {
  if (finding.kind == Kind::ambiguous) {
    return "Measure each end against a third host";
  }
  if (finding.kind == Kind::link) {
    return "Check the switch ports and cables that only this pair uses";
  }
  if (finding.has_failed) {
    return "Check the login, the workers' folder, the address and the firewall";
  }
  return finding.kind == Kind::host
             ? "Check its cable and switch port, and run `wiretwin doctor` there"
             : "Check that link_gbps is the links' real rate, and that the traffic took the right "
               "interface";
}

std::string entry_for(const Fleet& fleet, std::size_t from, std::size_t to) {
  const auto found = fleet.paths.find({from, to});
  if (found == fleet.paths.end()) {
    return "- ";
  }
  const FleetPath& path = found->second;
  if (path.state == State::failed) {
    return "failed ";
  }
  return fmt::format("{:.3g}{}", path.gbps.value_or(0), path.state == State::slow ? '*' : ' ');
}

/// Columns go by number, because names may be long.
std::string format_matrix(const Fleet& fleet) {
  std::size_t width = 0;
  for (const std::string& host : fleet.hosts) {
    width = std::max(width, host.size());
  }
  std::string text = "Gb/s from each row's host to each column's; * is below the model\n";
  text += std::string(width + 3, ' ');
  for (std::size_t to = 0; to < fleet.hosts.size(); ++to) {
    text += fmt::format(" {:>7} ", to + 1);
  }
  for (std::size_t from = 0; from < fleet.hosts.size(); ++from) {
    text += fmt::format("\n{:>2} {:<{}}", from + 1, printable(fleet.hosts[from]), width);
    for (std::size_t to = 0; to < fleet.hosts.size(); ++to) {
      text += fmt::format(" {:>8}", entry_for(fleet, from, to));
    }
  }
  return text + "\n";
}

std::string format_findings(const Fleet& fleet) {
  std::string text;
  for (const FleetFinding& finding : fleet.findings) {
    text += printable(fmt::format("{}: {}. {}.", claim_of(finding), finding.evidence,
                                  advice_on(finding))) +
            "\n";
  }
  const auto unjudged = std::ranges::count(fleet.paths, State::unjudged,
                                           [](const auto& entry) { return entry.second.state; });
  if (unjudged > 0) {
    text +=
        fmt::format("The model has no figure for {} of {} paths.\n", unjudged, fleet.paths.size());
  }
  return text.empty() ? "No path is below the model.\n" : text;
}

}  // namespace

std::string format_fleets(std::span<const Fleet> fleets, std::size_t width) {
  std::string text;
  for (const Fleet& fleet : fleets) {
    text += fleet.cell.empty() ? "\n" : "\n" + printable(fleet.cell) + "\n";
    const std::string matrix = fleet.hosts.size() <= kWidestMatrix ? format_matrix(fleet) : "";
    text += fit_lines(matrix, width) == matrix
                ? matrix
                : "The matrix of pairs is too wide for this terminal.\n";
    text += format_findings(fleet);
  }
  return text;
}

void add_fleet_causes(std::span<const Fleet> fleets, std::span<Row> judged) {
  for (const Fleet& fleet : fleets) {
    for (const FleetFinding& finding : fleet.findings) {
      for (const std::size_t index : finding.rows) {
        std::optional<Diagnosis>& diagnosis = judged[index].diagnosis;
        if (finding.kind != Kind::whole_fleet || !diagnosis || diagnosis->cause.empty()) {
          diagnosis = {.cause = finding.cause(),
                       .evidence = claim_of(finding) + ": " + finding.evidence,
                       .fix = advice_on(finding)};
        }
      }
    }
  }
}

}  // namespace wiretwin
