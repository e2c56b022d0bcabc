#include "hw/control/hardware.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "hw/control/measured_row.h"
#include "hw/control/measured_timeline.h"
#include "hw/control/supervisor.h"
#include "model/settings.h"
#include "model/version.h"
#include "model/workload.h"

namespace wiretwin::hw {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLongestBaseline = 2s;

void add_note(Row& row, const std::string& text) {
  row.outcome.note += (row.outcome.note.empty() ? "" : "; ") + text;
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
  for (const std::string_view setting : {"link_gbps", "pcie_gen", "pcie_lanes"}) {
    forget(cell, setting);
  }
  return {.cell = std::move(cell), .outcome = {.status = failure.status(), .note = failure.what()}};
}

}  // namespace

void Hardware::check(const Setup& setup) const {
  jobs_for(setup, options_.endpoints, machine_);
  worker_for(setup.cell.transport);
}

Reports Hardware::perform(Jobs& jobs) const {
  const Cell& cell = jobs.near.cell;
  const std::uint32_t run_id = std::random_device()();
  const Duration warm_up =
      options_.warm_up.value_or(std::clamp<Duration>(cell.duration / 10, 100ms, 1s));
  for (Job* job : {&jobs.near, &jobs.far}) {
    job->run_id = run_id;
    job->warm_up = warm_up;
    job->check_payload = options_.check_payload;
  }
  const Commands commands{worker_command(options_.endpoints.near, cell.transport),
                          worker_command(options_.endpoints.far, cell.transport)};
  const Duration timeout = options_.timeout.value_or(warm_up + cell.duration + 30s);
  return supervise(commands, jobs, timeout, interruption_);
}

void Hardware::add_hidden_share(Jobs jobs, double busy, Row& row) const {
  for (Job* job : {&jobs.near, &jobs.far}) {
    job->cell.workload = Workload::none;
    job->cell.duration = std::min(job->cell.duration, kLongestBaseline);
    job->journal_entries = 0;
  }
  Outcome baseline;
  try {
    const Reports reports = perform(jobs);
    baseline = measured_row(jobs.near, reports).outcome;
  } catch (const RunFailure& failure) {
    baseline.note = failure.what();
  }
  if (baseline.gbps && row.outcome.gbps) {
    row.outcome.compute_hidden_pct =
        tidy(100 * hidden_share(busy, *row.outcome.gbps / *baseline.gbps));
  } else {
    add_note(row, "the run without the workload failed: " + baseline.note);
  }
}

Row Hardware::run(const Setup& setup) const {
  Jobs jobs = jobs_for(setup, options_.endpoints, machine_);
  jobs.near.journal_entries = jobs.far.journal_entries =
      entries_per_journal(setup.cell, setup.trace_slices);
  const std::time_t began = std::time(nullptr);

  Row row;
  try {
    const Reports reports = perform(jobs);
    row = measured_row(jobs.near, reports);
    row.timeline = measured_timeline(setup.cell, reports, setup.trace_slices);
    note_differences(setup, row);
    if (row.outcome.compute_us) {
      add_hidden_share(jobs, compute_share(setup.cell, reports), row);
    }
  } catch (const RunFailure& failure) {
    row = failed_row(jobs.near.cell, failure);
  }
  Outcome& outcome = row.outcome;
  outcome.source = "hw";
  outcome.date = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(began));
  outcome.host = machine_.name;
  outcome.versions = fmt::format("wiretwin {}; Linux {}{}{}", kVersion, machine_.kernel,
                                 outcome.versions.empty() ? "" : "; ", outcome.versions);
  return row;
}

}  // namespace wiretwin::hw
