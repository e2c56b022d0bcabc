#include "hw/fleet/fleet_run.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <future>
#include <map>

#include "hw/control/jobs/jobs.h"
#include "hw/fleet/start_gate.h"
#include "model/scenario/settings.h"

namespace wiretwin::hw {
namespace {

/// By default sshd starts to refuse logins when ten are under way.
constexpr std::size_t kLoginsToOneHost = 8;

/// Pairs run side by side, so none can have the best cores of a machine to itself.
Setup for_a_pair(Setup setup, const HostPair& pair) {
  const bool is_loop = pair.server == pair.client;
  assign(setup.cell, "hosts", Count{is_loop ? 1 : 2});
  if (!is_loop && !setup.is_stated("placement")) {
    assign(setup.cell, "placement", Placement::unpinned);
  }
  return setup;
}

/// In a fabric, `pairs` and `target_gbps` are the sums over all flows, each of which has at least
/// one connection.
void count_all_flows(Cell& cell, Count flows) {
  const auto multiply = [&](const Setting& setting) {
    const double sum = std::get<double>(setting.get(cell)) * static_cast<double>(flows);
    setting.write(cell, std::min(rounded_figure(sum), setting.domain.max));
  };
  assign(cell, "hosts", flows + 1);
  if (cell.pairs > 1) {
    multiply(setting_named("pairs"));
  }
  if (cell.is_paced()) {
    multiply(setting_named("target_gbps"));
  }
}

/// Each pair holds four, and the usual limit is 1,024.
void allow_all_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

FleetRun::FleetRun(const Plan& cells, const std::vector<Endpoint>& hosts, const Rounds& rounds)
    : names_(hosts.size()) {
  std::ranges::transform(hosts, names_.begin(), &Endpoint::name);
  Count pairs = 0;
  for (const Round& round : rounds) {
    pairs += std::ssize(round);
  }
  Count rows = 0;
  for (const Row& row : cells.rows) {
    rows += row.cell.is_collective() ? 1 : pairs;
    if (!row.outcome.src_host.empty()) {
      throw InputError(
          "these rows are already a fleet's pairs; give the scenario that they came from, and "
          "--resume to complete them");
    }
  }
  if (rows > kCellLimit) {
    throw InputError(fmt::format("that makes {} rows; the limit is {}. Use fewer hosts or cells",
                                 rows, kCellLimit));
  }
  for (std::size_t i = 0; i < cells.rows.size(); ++i) {
    first_rounds_.push_back(rounds_.size());
    const bool is_collective = cells.rows[i].cell.is_collective();
    if (is_collective) {
      add_round(cells.rows[i], cells.setups[i], {HostPair{}}, 0);
    }
    for (std::size_t r = 0; r < rounds.size() && !is_collective; ++r) {
      add_round(cells.rows[i], cells.setups[i], rounds[r], static_cast<Count>(r) + 1);
    }
  }
  first_rounds_.push_back(rounds_.size());
}

void FleetRun::add_round(const Row& cell, const Setup& setup, const Round& round, Count number) {
  Indices& rows = rounds_.emplace_back();
  for (const HostPair& pair : round) {
    rows.push_back(plan_.rows.size());
    plan_.rows.push_back({.cell = cell.cell, .outcome = {.round = number}, .extras = cell.extras});
    plan_.rows.back().notes = cell.notes;
    plan_.setups.push_back(cell.cell.is_collective() ? setup : for_a_pair(setup, pair));
    pairs_.push_back(pair);
  }
}

std::string FleetRun::identity() const {
  // Every row's id is made from it, so it is kept short.
  std::uint64_t digest = 0;
  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    for (const char letter : fmt::format("{}\n{}\n{}\n", plan_.rows[i].outcome.round.value_or(0),
                                         names_[pairs_[i].server], names_[pairs_[i].client])) {
      digest = (digest * 1'000'003) + static_cast<unsigned char>(letter);
    }
  }
  return std::to_string(digest);
}

Endpoints FleetRun::ends_of(std::size_t index, const Hardware& hardware) const {
  return {.near = hardware.hosts()[pairs_[index].client],
          .far = hardware.hosts()[pairs_[index].server]};
}

bool FleetRun::share_a_host(const Indices& round) const {
  std::map<std::size_t, std::size_t> first_rows;
  return std::ranges::any_of(round, [&](std::size_t row) {
    return first_rows.emplace(pairs_[row].server, row).first->second != row ||
           first_rows.emplace(pairs_[row].client, row).first->second != row;
  });
}

void FleetRun::check(std::size_t cell, const Hardware& hardware) const {
  for (std::size_t r = first_rounds_[cell]; r < first_rounds_[cell + 1]; ++r) {
    const Setup& first = plan_.setups[rounds_[r].front()];
    if (first.cell.is_collective()) {
      hardware.check(first);
      continue;
    }
    refuse_simulated_parts(first);
    if (first.cell.pattern != Pattern::pairs) {
      throw SettingError("pattern", "--pattern chooses a fleet's rounds; leave this setting out");
    }
    if (first.cell.transport == Transport::dpdk && share_a_host(rounds_[r])) {
      throw SettingError(
          "transport", "dpdk has a device to itself, so a host can be in only one pair of a round");
    }
    for (const std::size_t index : rounds_[r]) {
      const Setup& setup = plan_.setups[index];
      if (setup.cell.hosts > 1 && setup.cell.placement != Placement::unpinned) {
        throw SettingError("placement", "a fleet's pairs run unpinned; leave this setting out");
      }
      hardware.check_between(setup, ends_of(index, hardware));
    }
  }
}

std::vector<Row> FleetRun::run_together(const Indices& round, const Hardware& hardware) const {
  StartGate gate(round.size(), share_a_host(round) ? kLoginsToOneHost : round.size());
  const auto run_pair = [&](std::size_t index) {
    StartGate::Ticket ticket(gate);
    const Setup& setup = plan_.setups[index];
    Row row = hardware.run_between(
        setup, {ends_of(index, hardware), [&](Duration at_most) { ticket.wait_for_all(at_most); },
                std::ranges::find(round, index) - round.begin(), std::ssize(round)});
    row.outcome.rep = setup.rep;
    row.outcome.round = plan_.rows[index].outcome.round;
    row.extras = plan_.rows[index].extras;
    return row;
  };
  std::vector<std::future<Row>> running;
  running.reserve(round.size());
  for (const std::size_t index : round) {
    running.push_back(std::async(std::launch::async, run_pair, index));
  }
  std::ranges::for_each(running, &std::future<Row>::wait);
  hardware.check_interruption();
  std::vector<Row> rows(round.size());
  std::ranges::transform(running, rows.begin(), &std::future<Row>::get);
  describe_sharing(rows);
  return rows;
}

void FleetRun::run(const Hardware& hardware, const std::function<bool(std::size_t)>& is_done,
                   const OnRound& on_round) const {
  allow_all_descriptors();
  for (const Indices& whole : rounds_) {
    Indices round = whole;
    std::erase_if(round, is_done);
    if (round.empty()) {
      continue;
    }
    if (plan_.rows[round.front()].cell.is_collective()) {
      on_round(round, std::array{run_row(plan_, round.front(), hardware)});
      continue;
    }
    // Flows that compete mean nothing without each other.
    if (share_a_host(whole)) {
      round = whole;
    }
    on_round(round, run_together(round, hardware));
  }
}

void describe_sharing(std::span<Row> round) {
  std::map<std::string, std::vector<Row*>> into;
  std::map<std::string, std::vector<Row*>> out_of;
  for (Row& row : round) {
    if (!row.outcome.has_failed() && row.outcome.src_host != row.outcome.dst_host) {
      into[row.outcome.dst_host].push_back(&row);
      out_of[row.outcome.src_host].push_back(&row);
    }
  }
  for (const auto& [receiver, senders] : into) {
    for (Row* const row : senders) {
      const std::vector<Row*>& receivers = out_of[row->outcome.src_host];
      const bool is_incast = senders.size() >= receivers.size();
      const std::vector<Row*>& rivals = is_incast ? senders : receivers;
      if (rivals.size() > 1) {
        count_all_flows(row->cell, std::ssize(rivals));
        assign(row->cell, "pattern", is_incast ? Pattern::incast : Pattern::one_to_many);
        assign(row->cell, "flow", std::ranges::find(rivals, row) - rivals.begin() + 1);
      }
    }
  }
}

}  // namespace wiretwin::hw
