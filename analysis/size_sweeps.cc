#include "analysis/size_sweeps.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "analysis/print_outs.h"
#include "model/scenario/settings.h"

namespace wiretwin {
namespace {

/// Defaults of these follow from the size.
constexpr auto kFollowSize = std::to_array<std::string_view>(
    {"payload_bytes", "algorithm", "protocol", "channels", "tx_depth", "rx_depth", "workload_batch",
     "duration_s", "repeats", "seed"});
/// Of the logarithm of two speeds.
constexpr double kAnotherState = 0.15;

bool goes_on(const Row& last, const Row& next) {
  const double change = std::log(speed_of(next, basis_of(next)).value_or(0) /
                                 speed_of(last, basis_of(last)).value_or(0));
  return next.cell.payload > last.cell.payload ||
         (next.cell.payload == last.cell.payload &&
          (!is_print_out(next) || std::abs(change) < kAnotherState));
}

}  // namespace

std::string run_key(const Row& row) {
  std::string key;
  for (const Setting& setting : settings()) {
    if (std::ranges::count(kFollowSize, setting.name) == 0) {
      key += to_text(setting.get(row.cell)) + '\n';
    }
  }
  for (const auto& [name, value] : row.cell.overrides) {
    // perftest signals every completion only of large messages.
    key += name == "roce.signal_every" ? "" : name + '=' + to_text(value) + '\n';
  }
  const Outcome& outcome = row.outcome;
  return key + outcome.source + '\n' + outcome.host + '\n' + outcome.src_host + '\n' +
         outcome.dst_host + (basis_of(row) == Basis::latency ? "\nlatency" : "");
}

std::vector<SizeSweep> size_sweeps(std::span<const Row> rows) {
  std::vector<SizeSweep> sweeps;
  std::map<std::string, std::size_t> open;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].outcome.has_failed() || !(speed_of(rows[i], basis_of(rows[i])) > 0)) {
      continue;
    }
    const auto [entry, is_new] = open.emplace(run_key(rows[i]), sweeps.size());
    if (is_new || !goes_on(rows[sweeps[entry->second].back()], rows[i])) {
      entry->second = sweeps.size();
      sweeps.emplace_back();
    }
    sweeps[entry->second].push_back(i);
  }
  return sweeps;
}

}  // namespace wiretwin
