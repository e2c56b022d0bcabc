#include "analysis/import/clients.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/import/machines.h"
#include "model/base/text.h"

namespace wiretwin::importing {
namespace {

void add_to(Outcome& total, const Outcome& part) {
  if (total.loss_pct && part.loss_pct) {
    const auto sent = [](const Outcome& of) { return of.tx_gbps.value_or(of.gbps.value_or(0)); };
    total.loss_pct = rounded_figure((*total.loss_pct * sent(total) + *part.loss_pct * sent(part)) /
                                    (sent(total) + sent(part)));
  }
  for (const auto member : {&Outcome::gbps, &Outcome::tx_gbps, &Outcome::pps, &Outcome::packets,
                            &Outcome::retries, &Outcome::cpu_tx_pct, &Outcome::cpu_rx_pct}) {
    const Figure more = part.*member;
    Figure& sum = total.*member;
    sum = sum && more ? Figure(rounded_figure(*sum + *more)) : std::nullopt;
  }
}

Reading sum_of(std::span<const Reading* const> clients) {
  Reading total = *clients.front();
  std::vector<double> rates;
  std::vector<std::string> parts;
  std::set<int> rails;
  double pairs = 0;
  double target = 0;
  for (const Reading* const client : clients) {
    if (client != clients.front()) {
      add_to(total.row.outcome, client->row.outcome);
    }
    rates.push_back(client->row.outcome.gbps.value_or(0));
    parts.push_back(to_text(rates.back()) +
                    (client->device.empty() ? "" : " on " + in_quotes(client->device)));
    pairs += static_cast<double>(std::max<Count>(1, client->row.cell.pairs));
    target += client->row.cell.target.in_gbps();
    if (const std::optional<int> rail = spark_rail_of(client->device)) {
      rails.insert(*rail);
    }
  }
  total.reveal("pairs", pairs);
  total.reveal("target_gbps", target > 0 ? Value{rounded_figure(target)} : Value{});
  total.reveal("rails", rails.empty() ? Value{} : Value{static_cast<double>(rails.size())});
  total.report("flow_gbps_min", std::ranges::min(rates));
  total.report("flow_gbps_max", std::ranges::max(rates));
  total.remarks.push_back(fmt::format("{} clients ran at once, and gbps is their sum: {}",
                                      clients.size(), fmt::join(parts, " and ")));
  total.may_share_link = false;
  return total;
}

/// Two cards in another machine are two links, each of which is judged by itself.
std::string link_of(const Reading& reading) {
  return spark_rail_of(reading.device) ? "" : reading.device;
}

}  // namespace

void add_up_clients(std::vector<Reading>& readings) {
  std::map<std::pair<std::string, int>, int> turns;
  std::map<std::pair<std::string, int>, std::vector<const Reading*>> together;
  for (Reading& reading : readings) {
    const Cell& cell = reading.row.cell;
    if (reading.batch > 0 && reading.row.outcome.gbps) {
      const std::string traffic =
          fmt::format("{} {} {} {} {} {} {}", reading.row.outcome.source, reading.batch,
                      name_of(cell.transport), fmt::underlying(cell.roce_op),
                      fmt::underlying(cell.direction), cell.payload.count(), link_of(reading));
      together[{traffic, turns[{traffic, reading.client}]++}].push_back(&reading);
    }
  }
  std::vector<Reading> sums;
  std::set<const Reading*> added;
  for (const auto& [traffic, clients] : together) {
    try {
      if (clients.size() > 1) {
        sums.push_back(sum_of(clients));
        added.insert(clients.begin(), clients.end());
      }
    } catch (const SettingError&) {
      continue;  // No cell has so many, so each stays a row of its own.
    }
  }
  if (added.empty()) {
    return;
  }
  for (Reading& reading : readings) {
    if (!added.contains(&reading)) {
      sums.push_back(std::move(reading));
    }
  }
  readings = std::move(sums);
}

}  // namespace wiretwin::importing
