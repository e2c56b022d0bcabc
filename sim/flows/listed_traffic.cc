#include "sim/flows/listed_traffic.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "model/base/text.h"
#include "model/network/wire.h"
#include "sim/collective/collective_plan.h"
#include "sim/run/ignored_settings.h"

namespace wiretwin::sim {
namespace {

/// A note names no more than this many settings of flows.
constexpr std::size_t kMostIgnored = 8;

}  // namespace

ListedTraffic::ListedTraffic(Inputs& inputs)
    : inputs_(inputs),
      plan_(plan_traffic(inputs.reading(&Cell::traffic, &Cell::hosts, &Cell::duration))) {
  for (const PlannedKind& planned : plan_.kinds) {
    KindState& kind = kinds_.emplace_back(planned.setup, inputs);
    kind.inputs.reading(&Cell::software);
    if (planned.ranks.empty()) {
      continue;
    }
    CollectivePlan collective = plan_collective(kind.inputs, Fidelity::exact);
    kind.series = collective.whole;
    kind.series.collectives = computes_first(planned.setup.cell) ? kind.series.collectives : 1;
    excess_ = excess_.empty() ? std::move(collective.excess) : excess_;
  }
  places_.reserve(plan_.flows.size());
  for (Count flow = 0; flow < size(); ++flow) {
    places_.push_back(kinds_[kind_number(flow)].flows++);
    if ((*this)[flow].is_drawn) {
      inputs.reading(&Cell::seed);
    }
    if ((*this)[flow].is_drawn || lasts(flow)) {
      kinds_[kind_number(flow)].inputs.reading(&Cell::duration);
    }
  }
}

bool ListedTraffic::are_all_paced() const {
  return std::ranges::all_of(plan_.kinds, [](const PlannedKind& kind) {
    return kind.setup.cell.is_paced() || kind.setup.cell.has_bursts();
  });
}

Instant ListedTraffic::until(Count flow) const {
  const Setup& own = kind_of(flow).setup;
  return own.is_stated("duration_s") ? Instant{(*this)[flow].start + own.cell.duration}
                                     : Instant::max();
}

FlowInfo ListedTraffic::info_of(Count flow) {
  if (!kind_of(flow).ranks.empty()) {
    return {};
  }
  const PlannedFlow& planned = (*this)[flow];
  FlowInfo info = stream_info(kinds_[kind_number(flow)].inputs, planned.from, planned.to);
  if (lasts(flow)) {
    info.life = std::min(until(flow).time_since_epoch(), inputs_[&Cell::duration]) - planned.start;
  } else {
    info.message = {};
  }
  return info;
}

std::unique_ptr<Testbed> ListedTraffic::build(Fidelity fidelity, bool is_idle, Tracer tracer) {
  const Count hosts = inputs_[&Cell::hosts];
  TestbedPlan plan = plan_for_cell(inputs_, hosts, {.fidelity = fidelity}, std::move(tracer));
  plan.has_several_flows = !is_idle;
  if (is_idle) {
    plan.topology.events.clear();
  }
  auto testbed = std::make_unique<Testbed>(std::move(plan));
  testbed->add_hosts(inputs_, hosts, 1);
  return testbed;
}

std::unique_ptr<Stream> ListedTraffic::make_listed(Testbed& testbed, Meter& meter,
                                                   ListedFlow listed) {
  const PlannedFlow& flow = (*this)[listed.number];
  KindState& kind = kinds_[kind_number(listed.number)];
  listed.place = places_[static_cast<std::size_t>(listed.number)];
  listed.siblings = kind.flows;
  const Count connections = flows_of(kind.inputs.reading(&Cell::pairs, &Cell::rails).cell);
  return make_stream(
      {.inputs = kind.inputs,
       .flows = {{testbed.device(flow.from), testbed.device(flow.to), meter, connections}},
       .listed = listed});
}

std::unique_ptr<Stream> ListedTraffic::make_lasting(Testbed& testbed, Count flow, Meter& meter) {
  return make_listed(testbed, meter, {.number = flow, .until = until(flow)});
}

std::unique_ptr<Traffic> ListedTraffic::make_transfer(Testbed& testbed, Count flow, Meter& meter,
                                                      Callback on_finished) {
  const PlannedKind& planned = kind_of(flow);
  if (planned.ranks.empty()) {
    return make_listed(testbed, meter,
                       {.number = flow, .size = (*this)[flow].size, .on_finished = on_finished});
  }
  std::vector<RankSite> sites;
  sites.reserve(planned.ranks.size());
  for (const Count host : planned.ranks) {
    sites.push_back({testbed.host(host), 0, &testbed.device(host)});
  }
  KindState& kind = kinds_[kind_number(flow)];
  return std::make_unique<Ranks>(kind.inputs, meter, sites, schedule_of(planned.setup.cell, 0),
                                 kind.series, on_finished);
}

std::vector<std::string> ListedTraffic::ignored() const {
  const Setup& whole = inputs_.reading();
  std::vector<std::string> own;
  std::set<std::string_view> inherited;
  for (std::size_t i = 0; i < kinds_.size(); ++i) {
    const FlowKind& written = whole.cell.traffic_file->kinds[i];
    const std::vector<std::string> unused =
        ignored_settings(plan_.kinds[i].setup, kinds_[i].inputs);
    for (const Setting& setting : settings()) {
      const bool is_own = find_named(written.settings, setting.name) != nullptr;
      const bool is_used = std::ranges::count(unused, setting.name) == 0;
      if (is_used && !is_own) {
        inherited.insert(setting.name);
      } else if (!is_used && is_own && own.size() < kMostIgnored) {
        own.push_back(
            fmt::format("{} in line {} of the traffic", setting.name, written.where.line));
      }
    }
  }
  std::vector<std::string> names = ignored_settings(whole, inputs_);
  const auto is_default_of_flows = [](std::string_view name) {
    return find_named(settings(), name) != nullptr && !is_of_network(name) && name != "duration_s";
  };
  std::erase_if(names, is_default_of_flows);
  for (const Setting& setting : settings()) {
    if (whole.is_stated(setting) && is_default_of_flows(setting.name) &&
        !inherited.contains(setting.name)) {
      names.emplace_back(setting.name);
    }
  }
  names.insert(names.end(), own.begin(), own.end());
  return names;
}

}  // namespace wiretwin::sim
