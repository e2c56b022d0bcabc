#include "sim/run/row_reading.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "model/rows/unsent.h"
#include "sim/run/bottleneck.h"

namespace wiretwin::sim {
namespace {

/// A flow below this share of the fastest is worth naming.
constexpr double kNotablySlow = 0.8;
/// A link less busy than this is not what slows it.
constexpr double kNearlyFull = 0.8;

}  // namespace

std::string method_of(const Detail& detail, bool is_extrapolated, bool is_unsettled) {
  std::vector<std::string_view> words;
  for (const auto& [applies, word] :
       {std::pair{detail.fidelity == Fidelity::fast, "trains"},
        {std::max(detail.bursts_per_train, detail.nvlink_bursts_per_train) > 1, "long-trains"},
        {detail.has_ideal_switches, "ideal-switches"},
        {is_extrapolated, "extrapolated"},
        {is_unsettled, "unsettled"}}) {
    if (applies) {
      words.emplace_back(word);
    }
  }
  return words.empty() ? "exact" : fmt::to_string(fmt::join(words, " "));
}

std::string deadlock_note(const Network& network) {
  const std::vector<Count> links = network.deadlocked_links();
  return links.empty() ? ""
                       : fmt::format(
                             "PFC deadlock: {} links are paused for good, such as {}; set "
                             "pfc=false, or cable no loop",
                             links.size(), network.name_of_link(links.front()));
}

void CountSum::add(const FlowInfo& info, const Counts& counts) {
  const Counts own = Counts::from([&](Tally tally) {
    return std::round(counts[tally] / static_cast<double>(info.directions));
  });
  each_way_ += own;
  bits_ += own[Tally::delivered] * info.message.bits() + 8 * own[Tally::byte_delivered];
  const double message =
      info.message.bits() + 8 * own[Tally::byte_offered] / std::max(own[Tally::offered], 1.0);
  bits_in_vain_ += (own.dropped() + own[Tally::resent]) * message;
  // A datagram that lacks a fragment is lost whole.
  lost_ += info.is_reliable ? own.packets_lost() : own.dropped();
  sent_ += info.is_reliable ? own[Tally::packet_arrived] + own.packets_lost()
                            : own[Tally::delivered] + own.dropped();
  each_way_[Tally::dropped_at_nic] += info.is_reliable ? own[Tally::packet_lost_at_nic] : 0;
  may_resend_ |= info.is_reliable;
}

void CountSum::fill(Outcome& outcome, Duration time, bool is_fabric) const {
  const double seconds = to_seconds(time);
  outcome.gbps = rounded_figure(bits_ / seconds / 1e9);
  outcome.tx_gbps = rounded_figure((bits_ + bits_in_vain_) / seconds / 1e9);
  outcome.packets = each_way_[Tally::delivered];
  outcome.pps = rounded_figure(each_way_[Tally::delivered] / seconds);
  if (lost_ + each_way_[Tally::delivered] > 0) {
    outcome.loss_pct = lost_ > 0 ? rounded_figure(100 * lost_ / sent_) : 0;
  }
  outcome.drops_nic = each_way_[Tally::dropped_at_nic];
  outcome.drops_ring = each_way_[Tally::dropped_at_ring];
  outcome.drops_socket = each_way_[Tally::dropped_at_socket];
  outcome.rnr_retries = each_way_[Tally::rnr_stall];
  if (is_fabric) {
    outcome.drops_switch = each_way_[Tally::packet_lost_at_switch];
    outcome.ecn_marks = each_way_[Tally::packet_marked];
    outcome.retries = may_resend_ ? Figure(each_way_[Tally::packet_resent]) : std::nullopt;
  }
}

void set_receiver_figures(Outcome& outcome, const Latencies& latencies, Count peak_ring) {
  set_latencies(outcome, latencies.to_receiver);
  set_result_latencies(outcome, latencies.to_result);
  outcome.peak_ring = peak_ring > 0 ? Figure(peak_ring) : std::nullopt;
}

RunReader::RunReader(const Testbed& testbed, const RunTotals& run)
    : testbed_(testbed),
      run_(run),
      loads_(testbed, run),
      links_by_track_(run.loads.size()),
      deadlocked_(testbed.network().deadlocked_links()),
      deadlock_note_(deadlock_note(testbed.network())),
      may_deadlock_(deadlocked_.empty() && testbed.network().may_deadlock()) {
  for (const auto& [number, port] : testbed.network().ports()) {
    links_by_track_[port.busy_gauge().track()] = {number, &port};
  }
}

Row RunReader::whole_row(bool are_all_paced) const {
  std::vector<std::size_t> all(run_.flows.size());
  std::iota(all.begin(), all.end(), 0);
  Loads loads = loads_.of_run();
  loads.keeps_pace = are_all_paced;
  Row row = row_of(all, std::move(loads), run_.duration);
  set_receiver_figures(row.outcome, run_.has_latencies ? run_.latencies : Latencies{},
                       testbed_.meters().peak_ring());
  return row;
}

Row RunReader::flow_row(std::size_t flow) const {
  const Meters& meters = testbed_.meters();
  const Meter& meter = meters.flows()[flow];
  const Duration life = testbed_.flows()[flow].life;
  Row row =
      row_of(std::span(&flow, 1), loads_.of_flow(flow), life > Duration{} ? life : run_.duration);
  const Latencies& latencies = meters.has_several() ? meter.own_latencies() : run_.latencies;
  set_receiver_figures(row.outcome, run_.has_latencies ? latencies : Latencies{},
                       meter.peak_ring());
  const std::vector<std::string>& names = testbed_.network().topology().names;
  row.outcome.src_host = names[static_cast<std::size_t>(testbed_.flows()[flow].from)];
  row.outcome.dst_host = names[static_cast<std::size_t>(testbed_.flows()[flow].to)];
  return row;
}

std::vector<RunReader::UsedLink> RunReader::links_of(std::span<const std::size_t> flows) const {
  std::vector<UsedLink> links;
  const auto add = [&](const UsedLink& link) {
    if (link.port != nullptr && link.port->carries_data()) {
      links.push_back(link);
    }
  };
  if (flows.size() == run_.flows.size()) {
    std::ranges::for_each(links_by_track_, add);
  } else {
    for (const Gauge* const gauge : loads_.gauges_of(flows.front())) {
      add(links_by_track_[gauge->track()]);
    }
  }
  return links;
}

Row RunReader::row_of(std::span<const std::size_t> flows, Loads loads, Duration time) const {
  Row row{
      .outcome = {.source = "sim",
                  .status = Status::predicted,
                  .cpu_tx_pct = rounded_figure(100 * loads.tx_cores),
                  .cpu_rx_pct = rounded_figure(100 * loads.rx_cores),
                  .method = method_of(testbed_.world().detail(), run_.ending != RunEnding::whole,
                                      run_.ending == RunEnding::unsettled),
                  .simulated_s = rounded_figure(to_seconds(run_.simulated))}};
  Outcome& outcome = row.outcome;
  CountSum sum;
  DueData urgent;
  for (const std::size_t flow : flows) {
    const FlowInfo& info = testbed_.flows()[flow];
    sum.add(info, run_.flows[flow]);
    loads.turns = flow == flows.front() ? info.turns : std::min(loads.turns, info.turns);
    const Meter::Pace& pace = testbed_.meters().flows()[flow].pace();
    const DueData due(pace.mean, info.life > Duration{} ? info.life : run_.duration,
                      pace.burst_period,
                      run_.flows[flow][Tally::offered] * info.message.bits() /
                          static_cast<double>(info.directions));
    loads.keeps_pace = loads.keeps_pace && !due.falls_short();
    if (!pace.can_wait) {
      urgent += due;
    }
  }
  set_stages(row, loads);
  sum.fill(outcome, time, testbed_.network().is_fabric());
  note_unsent(row, urgent);
  if (testbed_.network().settles_at() >= Instant{run_.duration}) {
    add_note(row, {.text = "a cable's event comes after the end of the run"});
  }
  if (std::ranges::count(loads.stages, Stage::gpu, &StageLoad::stage) > 0) {
    outcome.gpu_pct = rounded_figure(100 * loads.of(Stage::gpu));
  }
  const auto has = [&](bool (Cpu::*effect)() const) {
    return std::ranges::any_of(testbed_.hosts(),
                               [&](const Host& host) { return (host.cpu().*effect)(); });
  };
  if (has(&Cpu::has_pinned_slow_core)) {
    row.effects.push_back(effect_name(Effect::slow_core));
  }
  if (has(&Cpu::has_crossed_clusters)) {
    row.effects.push_back(effect_name(Effect::cluster_crossing));
  }
  if (testbed_.network().is_fabric()) {
    const std::vector<UsedLink> links = links_of(flows);
    add_switch_figures(outcome, links,
                       flows.empty() ? 1 : testbed_.flows()[flows.front()].directions);
    add_notes(row, links);
  }
  return row;
}

void RunReader::add_switch_figures(Outcome& outcome, std::span<const UsedLink> links,
                                   Count directions) const {
  const Topology& topology = testbed_.network().topology();
  double frames = 0;
  double paused = 0;
  double senders = 0;
  Bytes fullest;
  for (const auto& [number, port] : links) {
    fullest = std::max(fullest, port->source() != nullptr ? port->source()->peak() : Bytes{});
    frames += port->needs_credits() ? 0 : run_.waits[port->pause_gauge().track()];
    if (!topology.is_switch(topology.source_of(number))) {
      paused += std::clamp(load_on(port->pause_gauge()), 0.0, 1.0);
      ++senders;
    }
  }
  outcome.peak_switch_bytes = fullest.count();
  outcome.pause_frames = std::round(frames / static_cast<double>(directions));
  outcome.paused_pct = rounded_figure(100 * paused / std::max(senders, 1.0));
}

void RunReader::add_notes(Row& row, std::span<const UsedLink> links) const {
  if (!deadlocked_.empty()) {
    add_note(row, {.text = deadlock_note_});
    if (std::ranges::any_of(links, [&](const UsedLink& link) {
          return std::ranges::binary_search(deadlocked_, link.number);
        })) {
      row.outcome.bottleneck = info_of(Stage::pause).name;
    }
  }
  if (const std::string severed = testbed_.network().severed(); !severed.empty()) {
    add_note(row, {.text = severed});
  }
  if (may_deadlock_) {
    add_note(row, {.text = "PFC pauses a loop of cables, so this can end in a deadlock"});
  }
  if (run_.ending == RunEnding::shares_moving || run_.ending == RunEnding::unsettled) {
    add_note(row, {.text = fmt::format(
                       "the {} still moved when the run stopped at {:.3g} s; see --exact",
                       run_.ending == RunEnding::unsettled ? "rates or queues" : "flows' shares",
                       to_seconds(run_.simulated))});
  }
}

void RunReader::add_shares(Row& whole, std::span<const Row> flows) const {
  Outcome& outcome = whole.outcome;
  std::vector<double> rates;
  std::ranges::transform(flows, std::back_inserter(rates),
                         [](const Row& flow) { return flow.outcome.gbps.value_or(0); });
  if (rates.empty()) {
    return;
  }
  const auto [least, most] = std::ranges::minmax_element(rates);
  outcome.flow_gbps_min = *least;
  outcome.flow_gbps_max = *most;
  if (*most > 0) {
    const double sum = std::accumulate(rates.begin(), rates.end(), 0.0);
    const double squares = std::inner_product(rates.begin(), rates.end(), rates.begin(), 0.0);
    outcome.fairness = rounded_figure(sum * sum / squares / static_cast<double>(rates.size()));
  }
  if (*least >= kNotablySlow * *most || run_.ending > RunEnding::steady || !deadlocked_.empty()) {
    return;
  }
  const auto slowest = static_cast<std::size_t>(least - rates.begin());
  const auto busy = [&](const UsedLink& link) { return load_on(link.port->busy_gauge()); };
  const std::vector<UsedLink> links = links_of(std::span(&slowest, 1));
  if (const auto fullest = std::ranges::max_element(links, {}, busy);
      fullest != links.end() && busy(*fullest) > kNearlyFull) {
    add_note(whole, {.text = fmt::format(
                         "flow {} is the slowest, and its fullest link is {} ({:.0f}% busy)",
                         slowest + 1, testbed_.network().name_of_link(fullest->number),
                         100 * std::min(1.0, busy(*fullest)))});
  }
}

}  // namespace wiretwin::sim
