#include "hw/control/hardware.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "hw/control/collective_run.h"
#include "hw/control/jobs/placement.h"
#include "hw/control/process/supervisor.h"
#include "hw/control/results/measured_row.h"
#include "hw/control/results/measured_timeline.h"
#include "hw/protocol/threads.h"
#include "model/base/version.h"
#include "model/scenario/settings.h"
#include "model/scenario/timing.h"
#include "model/workload/workload.h"

namespace wiretwin::hw {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLongestBaseline = 2s;
constexpr auto kLinkSettings =
    std::to_array<std::string_view>({"link_gbps", "pcie_gen", "pcie_lanes"});

/// Whole periods, so that the duration begins with a burst or a stall, as in the simulator.
Duration warm_up_for(const Cell& cell, const HardwareOptions& options) {
  const Duration least =
      options.warm_up.value_or(std::clamp<Duration>(cell.duration / 10, 100ms, 1s));
  const Duration period = cell.has_bursts() ? cell.burst_period : cell.stall_period;
  return period > Duration{} ? period * ceil_div(least.count(), period.count()) : least;
}

/// The pairs of a round have phases of their own; where there is only one, its connections do.
std::vector<Duration> burst_offsets_for(const Setup& setup, const PairRun& pair) {
  const Cell& cell = setup.cell;
  std::vector<Duration> offsets;
  for (Count i = 0; cell.has_bursts() && i < flows_of(cell) * cell.tx_queues; ++i) {
    offsets.push_back(pair.places > 1
                          ? burst_offset(cell, pair.place, pair.places, seed_of(setup))
                          : burst_offset(cell, i / cell.tx_queues, flows_of(cell), seed_of(setup)));
  }
  return offsets;
}

void sign(Outcome& outcome, std::time_t began, const Machine& machine, const Endpoint& end) {
  outcome.source = "hw";
  outcome.date = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(began));
  outcome.host = machine.name;
  outcome.versions = fmt::format("wiretwin {}; Linux {}{}{}", kVersion,
                                 end.is_remote() ? end.survey.kernel : machine.kernel,
                                 outcome.versions.empty() ? "" : "; ", outcome.versions);
}

void add_note(Row& row, const std::string& text) {
  row.outcome.note += (row.outcome.note.empty() ? "" : "; ") + text;
}

/// In a fleet, a link that came up slow must not lower its own pass mark.
void keep_expected_link(const Cell& expected, Row& row) {
  std::string reported;
  for (const std::string_view name : kLinkSettings) {
    const Setting& setting = setting_named(name);
    if (const Value seen = setting.read(row.cell);
        is_known(seen) && seen != setting.read(expected)) {
      reported += fmt::format(" {}={}", name, to_text(seen));
    }
    setting.write(row.cell, setting.read(expected));
  }
  if (!reported.empty()) {
    add_note(row, "the devices report" + reported);
  }
}

/// The machine decides some settings. Says which of those the user had stated otherwise.
void note_differences(const Setup& setup, Row& row) {
  std::string asked;
  for (const Setting& setting : settings()) {
    const Value wanted = setting.read(setup.cell);
    if (setup.is_stated(setting.name) && setting.read(row.cell) != wanted) {
      asked += fmt::format(" {}={}", setting.name, to_text(wanted));
    }
  }
  if (!asked.empty()) {
    add_note(row, "asked for but not in effect:" + asked);
  }
}

Row failed_row(Cell cell, const RunFailure& failure) {
  // Nobody saw what was in effect.
  for (const std::string_view setting : kLinkSettings) {
    forget(cell, setting);
  }
  Row row{.cell = std::move(cell), .outcome = {.status = failure.status()}};
  add_note(row, failure.note());
  return row;
}

/// One-way times would hold the difference between two clocks.
void forget_one_way_latencies(const Cell& cell, Outcome& outcome) {
  outcome.result_latency_p50_us = outcome.result_latency_p99_us = std::nullopt;
  if (!is_one_sided(cell) && !cell.is_ping_pong()) {
    outcome.latency_p50_us = outcome.latency_p99_us = outcome.latency_p999_us = std::nullopt;
  }
}

void name_hosts(const Endpoints& ends, const Machine& machine, Outcome& outcome) {
  if (!ends.near.name.empty() || !ends.far.name.empty()) {
    outcome.src_host = ends.near.name.empty() ? machine.name : ends.near.name;
    outcome.dst_host = ends.far.name.empty() ? machine.name : ends.far.name;
  }
}

Row run_ranks(const Setup& setup, const HardwareOptions& options, const Machine& machine,
              const Interruption& interruption) {
  const std::time_t began = std::time(nullptr);
  const std::vector<RankJob> ranks = rank_jobs_for(setup, options.endpoints, machine);
  Row row;
  try {
    row = run_collective(ranks, warm_up_for(setup.cell, options), options.timeout, interruption);
    note_differences(setup, row);
    if (setup.trace_slices > 0) {
      add_note(row, "a measured collective has no trace");
    }
  } catch (const RunFailure& failure) {
    row = failed_row(setup.cell, failure);
  }
  sign(row.outcome, began, machine, ranks.front().endpoint);
  return row;
}

}  // namespace

void Hardware::check(const Setup& setup) const {
  if (!setup.cell.is_collective()) {
    check_between(setup, options_.endpoints);
    return;
  }
  for (const RankJob& rank : rank_jobs_for(setup, options_.endpoints, machine_)) {
    worker_command(rank.endpoint, rank.job);
  }
}

void Hardware::check_between(const Setup& setup, const Endpoints& ends) const {
  jobs_for(setup, ends, machine_);
  if (ends.near.worker_folder.empty() || ends.far.worker_folder.empty()) {
    worker_for(setup.cell.transport);
  }
}

Reports Hardware::perform(Jobs& jobs, const PairRun& pair) const {
  const Endpoints& ends = pair.ends;
  for (const Endpoint* end : {&ends.near, &ends.far}) {
    if (!end->survey.problem.empty()) {
      throw RunFailure(Note::not_reaching(end->name, end->survey.problem));
    }
  }
  const Cell& cell = jobs.near.cell;
  const std::uint32_t run_id = std::random_device()();
  const Duration warm_up = warm_up_for(cell, options_);
  for (Job* job : {&jobs.near, &jobs.far}) {
    job->run_id = run_id;
    job->warm_up = warm_up;
    job->check_payload = options_.check_payload;
  }
  const Duration timeout =
      options_.timeout.value_or(cell.burst_period + warm_up + cell.duration + 30s);
  if (pair.is_one_of_many()) {
    return supervise_in_round(pair, jobs, timeout, interruption_);
  }
  const WorkerCommands commands{worker_command(ends.near, jobs.near),
                                worker_command(ends.far, jobs.far)};
  return supervise(commands, jobs, timeout, interruption_);
}

void Hardware::add_hidden_share(Jobs jobs, const PairRun& pair, double busy, Row& row) const {
  for (Job* job : {&jobs.near, &jobs.far}) {
    job->cell.workload = Workload::none;
    job->cell.duration = std::min(job->cell.duration, kLongestBaseline);
    job->journal_entries = 0;
  }
  Outcome baseline;
  try {
    const Reports reports = perform(jobs, pair);
    baseline = measured_row(jobs.near, reports).outcome;
  } catch (const RunFailure& failure) {
    baseline.note = failure.what();
  }
  if (baseline.gbps && row.outcome.gbps) {
    row.outcome.compute_hidden_pct =
        rounded_figure(100 * hidden_share(busy, *row.outcome.gbps / *baseline.gbps));
  } else {
    add_note(row, "the run without the workload failed: " + baseline.note);
  }
}

Row Hardware::run(const Setup& setup) const {
  return setup.cell.is_collective() ? run_ranks(setup, options_, machine_, interruption_)
                                    : run_between(setup, {options_.endpoints});
}

Row Hardware::run_between(const Setup& setup, const PairRun& pair) const {
  const Endpoints& ends = pair.ends;
  Jobs jobs = jobs_for(setup, ends, machine_);
  jobs.near.journal_entries = jobs.far.journal_entries =
      entries_per_journal(setup.cell, setup.trace_slices);
  jobs.near.burst_offsets = jobs.far.burst_offsets = burst_offsets_for(setup, pair);
  const std::time_t began = std::time(nullptr);

  Row row;
  try {
    const Reports reports = perform(jobs, pair);
    row = measured_row(jobs.near, reports);
    row.timeline = measured_timeline(setup.cell, reports, setup.trace_slices);
    if (pair.is_one_of_many()) {
      keep_expected_link(setup.cell, row);
    }
    note_differences(setup, row);
    if (const std::string slow = word_on_slow_cores(jobs.near, jobs.far, ends, machine_);
        !slow.empty()) {
      add_note(row, slow);
    }
    // A round's other pairs would not run again in step with this one.
    if (row.outcome.compute_us && !pair.is_one_of_many()) {
      add_hidden_share(jobs, pair, compute_share(setup.cell, reports), row);
    }
  } catch (const RunFailure& failure) {
    row = failed_row(jobs.near.cell, failure);
  }
  Outcome& outcome = row.outcome;
  name_hosts(ends, machine_, outcome);
  if (ends.are_two_hosts() && ends.is_any_remote()) {
    forget_one_way_latencies(row.cell, outcome);
  }
  sign(outcome, began, machine_, ends.far);
  return row;
}

}  // namespace wiretwin::hw
