#include "hw/control/collective_run.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "hw/collective/plan.h"
#include "hw/control/jobs/jobs.h"
#include "hw/control/process/launcher.h"
#include "hw/control/process/worker_group.h"
#include "hw/control/results/measured_row.h"
#include "hw/host/resources.h"
#include "model/base/text.h"
#include "model/workload/collective.h"

namespace wiretwin::hw {
namespace {

using namespace std::chrono_literals;

/// Well within the usual limit on open files.
constexpr Count kMostRoutes = 768;
/// By default, time is allowed for all ranks' data to pass at this rate.
constexpr Rate kSlowRate = Rate::gbps(0.5);

/// A predicted row states the defaults of most of these, and must be measurable.
constexpr auto kUnusedSettings = std::to_array<std::string_view>({"workload",
                                                                  "workload_us",
                                                                  "workload_buffers",
                                                                  "protocol",
                                                                  "target_gbps",
                                                                  "direction",
                                                                  "pairs",
                                                                  "batch",
                                                                  "tx_queues",
                                                                  "rx_queues",
                                                                  "tx_depth",
                                                                  "rx_depth",
                                                                  "roce_op",
                                                                  "topology",
                                                                  "hosts_per_leaf",
                                                                  "spines",
                                                                  "pattern",
                                                                  "pfc",
                                                                  "ecn",
                                                                  "flow",
                                                                  "burst_us",
                                                                  "burst_period_us",
                                                                  "burst_phase",
                                                                  "stall_us",
                                                                  "stall_period_us",
                                                                  "workload_timeout_us",
                                                                  "gpus_per_thread"});

void check_settings(const Setup& setup) {
  const Cell& cell = setup.cell;
  if (cell.is_llm_step()) {
    throw SettingError(
        "llm_layers",
        "measure runs no LLM; time your server, and give compare its step as time_us");
  }
  if (!cell.overrides.empty()) {
    throw SettingError(cell.overrides.begin()->first, "only the simulator can change this value");
  }
  if (cell.ranks > kMostRanks) {
    throw SettingError("ranks", fmt::format("measure runs at most {}", kMostRanks));
  }
  if (cell.placement == Placement::shared || cell.placement == Placement::cross_cluster) {
    throw SettingError("placement", "a rank has a single thread; use split or unpinned");
  }
  std::vector<std::string_view> unused(kUnusedSettings.begin(), kUnusedSettings.end());
  unused.emplace_back(cell.transport == Transport::tcp ? "rnr_timer_ms" : "socket_buffer_bytes");
  Cell plain = cell;
  for (const std::string_view name : unused) {
    forget(plain, name);
  }
  plain = make_setup(plain, setup.platform, setup.software).cell;
  for (const std::string_view name : unused) {
    if (const Setting& setting = setting_named(name); setting.read(cell) != setting.read(plain)) {
      throw SettingError(
          std::string(name),
          fmt::format("a measured collective cannot honour {}; leave this setting out",
                      in_quotes(to_text(setting.read(cell)))));
    }
  }
}

/// Each rank's.
std::vector<const Endpoint*> endpoints_for(const Cell& cell, const Endpoints& endpoints) {
  if (!endpoints.hosts.empty() && std::ssize(endpoints.hosts) < cell.hosts) {
    throw SettingError("ranks", fmt::format("{} need {} hosts, but the host file has {}",
                                            cell.ranks, cell.hosts, endpoints.hosts.size()));
  }
  std::vector<const Endpoint*> chosen;
  for (Count rank = 0; rank < cell.ranks; ++rank) {
    const auto host = static_cast<std::size_t>(rank / (cell.ranks / cell.hosts));
    const Endpoint& end = host % 2 == 0 ? endpoints.near : endpoints.far;
    chosen.push_back(endpoints.hosts.empty() ? &end : &endpoints.hosts[host]);
    if (const Count rails = std::max<Count>(1, std::ssize(chosen.back()->rails));
        cell.rails > rails) {
      throw SettingError("rails", fmt::format("{} asked for, but rank {} has {}; see --endpoints",
                                              cell.rails, rank, rails));
    }
  }
  return chosen;
}

std::string memory_shortage(Count ranks, Bytes needed, Bytes free) {
  return fmt::format("{} {} {} MiB of memory, but the machine has {} MiB free", ranks,
                     ranks == 1 ? "rank needs" : "ranks need", pieces(needed, mebibytes(1)),
                     free / mebibytes(1));
}

void check_this_machine(const Setup& setup, std::vector<RankJob>& ranks, const Machine& machine) {
  Count local_ranks = 0;
  Bytes memory;
  bool lacks_cores = false;
  for (const auto& [endpoint, job] : ranks) {
    lacks_cores = lacks_cores || (!endpoint.cores.empty() && job.sender_cores.empty());
    if (!endpoint.is_remote()) {
      ++local_ranks;
      memory += plan_rank(job).memory();
    }
  }
  if (const Bytes free = available_memory(); memory > free) {
    throw SettingError("payload_bytes", memory_shortage(local_ranks, memory, free));
  }
  if (setup.cell.placement == Placement::split &&
      (lacks_cores || local_ranks > std::ssize(machine.allowed))) {
    if (setup.is_stated("placement")) {
      throw SettingError(
          "placement",
          "there are too few cores: this needs one for each rank. Use unpinned, or fewer ranks");
    }
    for (RankJob& rank : ranks) {
      rank.job.cell.placement = Placement::unpinned;
      rank.job.sender_cores.clear();
    }
  }
}

std::string name_of_rank(const RankJob& rank) {
  const std::string& host = rank.endpoint.name;
  return fmt::format("rank {}{}", rank.job.share.rank, host.empty() ? "" : " (" + host + ")");
}

/// Only the workers can tell which of them share a machine.
void check_memory(const std::vector<RankJob>& ranks, const std::vector<RankAddresses>& offers) {
  std::map<std::string, std::pair<Count, Bytes>> needs;
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    auto& [local_ranks, memory] = needs[offers[rank].machine];
    ++local_ranks;
    memory += plan_rank(ranks[rank].job).memory();
    if (memory > offers[rank].free_memory) {
      throw RunFailure(Status::failed,
                       name_of_rank(ranks[rank]) + ": " +
                           memory_shortage(local_ranks, memory, offers[rank].free_memory));
    }
  }
}

RankAddresses peers_of(std::size_t rank, const std::vector<RankAddresses>& offers) {
  const RankAddresses& own = offers[rank];
  RankAddresses peers{
      .local_ranks = std::ranges::count(offers, own.machine, &RankAddresses::machine),
      .local_rank =
          std::ranges::count(std::span(offers).first(rank), own.machine, &RankAddresses::machine)};
  for (const RouteAddress& route : own.routes) {
    const std::vector<RouteAddress>& theirs =
        offers.at(static_cast<std::size_t>(route.peer)).routes;
    const auto other = std::ranges::find_if(theirs, [&](const RouteAddress& each) {
      return std::cmp_equal(each.peer, rank) && each.channel == route.channel &&
             each.sends != route.sends;
    });
    if (other == theirs.end()) {
      throw RunFailure(Status::failed, fmt::format("the schedules of ranks {} and {} do not meet",
                                                   rank, route.peer));
    }
    peers.routes.push_back(*other);
  }
  return peers;
}

Row lead(WorkerGroup& workers, const std::vector<RankJob>& ranks) {
  for (const RankJob& rank : ranks) {
    workers.start(name_of_rank(rank), worker_command(rank.endpoint, rank.job));
    workers.say(static_cast<std::size_t>(rank.job.share.rank), rank.job);
  }
  std::vector<RankAddresses> offers;
  std::vector<std::string> machines;
  while (offers.size() < ranks.size()) {
    offers.push_back(workers.await<RankAddresses>(offers.size(), "opening its devices"));
    machines.push_back(offers.back().machine);
  }
  check_memory(ranks, offers);
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    workers.say(rank, peers_of(rank, offers));
  }
  // How many ranks have given the answer that is due.
  std::size_t heard = 0;
  try {
    for (; heard < ranks.size(); ++heard) {
      workers.await<Ready>(heard, "connecting");
    }
    workers.say_go();
    std::vector<RankReport> reports;
    for (heard = 0; heard < ranks.size(); ++heard) {
      reports.push_back(workers.await<RankReport>(heard, "running"));
    }
    return collective_row(ranks.front().job.cell, reports, machines);
  } catch (const RunFailure& failure) {
    if (failure.status() == Status::timeout) {
      throw RunFailure(Status::timeout, workers.ask_what_is_awaited(heard));
    }
    throw;
  }
}

/// An RDMA port's counts are the same for all ranks that use it.
Figure total_of(const Cell& cell, const std::vector<RankReport>& reports,
                const std::vector<std::string>& machines,
                std::optional<Count> DeviceCounts::* count) {
  Figure total;
  std::set<std::string> ports;
  for (std::size_t rank = 0; rank < reports.size(); ++rank) {
    const bool is_new = ports.insert(machines[rank] + reports[rank].facts.versions).second;
    if (const auto& own = reports[rank].device.*count;
        own && (is_new || cell.transport == Transport::tcp)) {
      total = total.value_or(0) + static_cast<double>(*own);
    }
  }
  return total;
}

}  // namespace

std::vector<RankJob> rank_jobs_for(const Setup& setup, const Endpoints& endpoints,
                                   const Machine& machine) {
  refuse_simulated_parts(setup);
  check_settings(setup);
  const Cut cut = cut_of(setup, setup.cell.payload);
  std::vector<RankJob> ranks;
  // Ranks that share an endpoint take its cores and its ports in turn.
  std::map<const Endpoint*, std::pair<std::size_t, Count>> taken;
  const std::vector<const Endpoint*> chosen = endpoints_for(setup.cell, endpoints);
  for (const Endpoint* const endpoint : chosen) {
    const bool leaves_host = std::ranges::any_of(chosen, [&](const Endpoint* other) {
      return other->survey.problem.empty() && other->survey.network != endpoint->survey.network;
    });
    Job job{.cell = setup.cell,
            .ports = ports_for(setup.cell, *endpoint, leaves_host),
            .is_buffer_stated = setup.is_stated("socket_buffer_bytes"),
            .share = {std::ssize(ranks), cut.parts, cut.block, cut.window}};
    const Count routes = std::ssize(plan_rank(job).routes);
    if (routes > kMostRoutes) {
      throw SettingError(
          "channels",
          fmt::format("a rank would need {} connections; the limit is {}", routes, kMostRoutes));
    }
    auto& [cores, ports] = taken[endpoint];
    if (setup.cell.placement == Placement::split && cores < endpoint->cores.size()) {
      job.sender_cores = {endpoint->cores[cores++]};
    }
    for (Port& port : job.ports) {
      port.port += port.port == 0 ? 0 : ports;
      if (port.port != 0 && port.port + routes > 65536) {
        throw SettingError("port",
                           "the ranks' connections would need ports beyond 65535; start lower");
      }
    }
    ports += routes;
    ranks.push_back({*endpoint, std::move(job)});
  }
  check_this_machine(setup, ranks, machine);
  return ranks;
}

Row run_collective(std::vector<RankJob> ranks, Duration warm_up, std::optional<Duration> timeout,
                   const Interruption& interruption) {
  const std::uint32_t run_id = std::random_device()();
  for (RankJob& rank : ranks) {
    if (const std::string& problem = rank.endpoint.survey.problem; !problem.empty()) {
      throw RunFailure(Note::not_reaching(name_of_rank(rank), problem));
    }
    rank.job.run_id = run_id;
    rank.job.warm_up = warm_up;
  }
  const Cell& cell = ranks.front().job.cell;
  const auto allowance =
      std::chrono::floor<std::chrono::seconds>(kSlowRate.time_for(cell.payload * cell.ranks));
  WorkerGroup workers(timeout.value_or(warm_up + cell.duration + 30s + allowance), interruption);
  try {
    return lead(workers, ranks);
  } catch (const HostError& error) {
    if (ranks.front().endpoint.name.empty()) {
      throw;
    }
    // Another cell may do without that host.
    throw RunFailure(Status::failed, error.what());
  }
}

Row collective_row(const Cell& cell, const std::vector<RankReport>& reports,
                   const std::vector<std::string>& machines) {
  std::vector<Facts> facts;
  std::vector<std::size_t> culprits;
  Count wrong = 0;
  for (const RankReport& report : reports) {
    if (report.wrong_values > 0) {
      culprits.push_back(facts.size());
    }
    wrong += report.wrong_values;
    facts.push_back(report.facts);
  }
  Row row{.cell = cell_in_effect(cell, facts),
          .outcome = {.status = wrong > 0 ? Status::failed : Status::measured,
                      .rnr_retries = total_of(cell, reports, machines, &DeviceCounts::rnr_retries),
                      .retries = total_of(cell, reports, machines, &DeviceCounts::retries),
                      .wrong_values = wrong,
                      .versions = facts.front().versions}};
  if (!std::ranges::all_of(reports, &RankReport::is_pinned)) {
    row.cell.placement = Placement::unpinned;
  }
  Outcome& outcome = row.outcome;
  if (wrong > 0) {
    outcome.note = fmt::format("{} values were wrong, at rank{} {}", wrong,
                               culprits.size() > 1 ? "s" : "", fmt::join(culprits, " "));
    return row;
  }
  const RankReport& busiest = *std::ranges::max_element(reports, {}, &RankReport::cpu);
  set_collective_time(outcome, cell,
                      to_microseconds(busiest.time) / static_cast<double>(busiest.collectives));
  outcome.cpu_tx_pct = outcome.cpu_rx_pct = rounded_figure(100 * ratio(busiest.cpu, busiest.time));
  outcome.note = disturbances_in(facts);
  if (const Count count = std::ssize(std::set(machines.begin(), machines.end()));
      count < cell.hosts) {
    add_note(row,
             {.text = fmt::format("the {} ranks shared {}", cell.ranks,
                                  count == 1 ? "one machine" : fmt::format("{} machines", count))});
  }
  return row;
}

}  // namespace wiretwin::hw
