#include "analysis/error_summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "analysis/statistics.h"

namespace wiretwin {
namespace {

bool is_stale_figure(const Row& row) {
  return row.outcome.status == Status::pending || row.outcome.status == Status::deferred;
}

std::string verdict_counts(std::span<const Row> judged) {
  std::vector<std::string> counts;
  for (std::size_t i = 0; i < kVerdictNames.size(); ++i) {
    const auto count = std::ranges::count_if(judged, [&](const Row& row) {
      return row.judgement.verdict == static_cast<Verdict>(i) && !is_stale_figure(row);
    });
    if (count > 0) {
      counts.push_back(fmt::format("{} {}", count, kVerdictNames.at(i)));
    }
  }
  const auto failed = std::ranges::count_if(judged, &Outcome::has_failed, &Row::outcome);
  if (const auto stale = std::ranges::count_if(judged, is_stale_figure); stale > 0) {
    counts.push_back(fmt::format("{} pending or deferred, which do not count", stale));
  }
  return fmt::format("Verdicts: {}{}\n", fmt::join(counts, ", "),
                     failed > 0 ? fmt::format("; {} failed to run", failed) : "");
}

std::string line(std::string_view name, const std::vector<double>& errors) {
  return fmt::format("{:<10} {:>5}  {:>6.1f}%  {:>6.1f}%  {:>6.1f}%\n", name, errors.size(),
                     median(errors), mean(errors), std::ranges::max(errors));
}

}  // namespace

std::string error_summary(std::span<const Row> judged) {
  std::map<Transport, std::vector<double>> by_transport;
  std::vector<double> collectives;
  std::vector<double> mixed;
  std::vector<double> latencies;
  std::vector<double> all;
  for (const Row& row : judged) {
    if (row.judgement.error_pct && !is_stale_figure(row)) {
      all.push_back(std::abs(*row.judgement.error_pct));
      if (row.cell.has_traffic_file()) {
        mixed.push_back(all.back());
      } else if (basis_of(row) == Basis::latency) {
        latencies.push_back(all.back());
      } else {
        (row.cell.is_collective() ? collectives : by_transport[row.cell.transport])
            .push_back(all.back());
      }
    }
  }
  if (all.empty()) {
    return "No row has an error to summarise.\n" + verdict_counts(judged);
  }
  std::string text =
      "Absolute error of the prediction\ntransport  cells   median     mean    worst\n";
  for (const auto& [transport, errors] : by_transport) {
    text += line(name_of(transport), errors);
  }
  for (const auto& [name, errors] :
       {std::pair{"collective", &collectives}, {"mixed", &mixed}, {"latency", &latencies}}) {
    text += errors->empty() ? "" : line(name, *errors);
  }
  const bool is_unfitted = std::ranges::any_of(judged, [](const Row& row) {
    return row.cell.platform == "generic" && row.judgement.error_pct &&
           row.judgement.verdict != Verdict::ok;
  });
  return text + line("all", all) +
         (is_unfitted ? "\nThe platform `generic` is a guess at any machine. `wiretwin calibrate` "
                        "fits yours.\n"
                      : "") +
         "\n" + verdict_counts(judged);
}

}  // namespace wiretwin
