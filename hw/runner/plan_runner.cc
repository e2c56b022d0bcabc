#include "hw/runner/plan_runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace wiretwin::hw {
namespace {

void check_all(const PlanWork& work) {
  for (std::size_t i = 0; i < work.cells.setups.size(); ++i) {
    located({fmt::format("{}cell {}", work.file.empty() ? "" : work.file + ": ", i + 1)}, [&] {
      work.fleet ? work.fleet->check(i, work.hardware) : work.hardware.check(work.cells.setups[i]);
    });
  }
}

std::vector<Row> earlier_rows(const std::string& path) {
  const bool exists = std::filesystem::exists(path) && !std::filesystem::is_empty(path);
  return exists ? read_results(read_text_file(path, kResultsSizeLimit)).rows : std::vector<Row>{};
}

Shortfall shortfall_of(const Row& row) {
  if (row.outcome.status == Status::timeout) {
    return Shortfall::timed_out;
  }
  return row.outcome.has_failed() ? Shortfall::failed : Shortfall::none;
}

/// With what the plan says was replaced before the run.
Row with_planned_notes(Row row, const Row& planned) {
  if (const Note* const replaced = find_note(planned, Note::Kind::ignored_settings)) {
    add_note(row, *replaced);
  }
  return row;
}

std::optional<Row> try_row(const PlanWork& work, const PlanOutput& output, std::size_t index) {
  try {
    return run_row(work.cells, index, work.backend);
  } catch (const SettingError& error) {
    output.on_skipped(index, work.cells.rows.size(), error);
  } catch (const HostError& error) {
    output.on_skipped(index, work.cells.rows.size(), error);
  }
  return std::nullopt;
}

Shortfall run_rows(const PlanWork& work, const PlanOutput& output, RowLog& log) {
  Shortfall worst = Shortfall::none;
  for (std::size_t i = 0; i < work.cells.rows.size(); ++i) {
    if (log.is_done(i)) {
      continue;
    }
    const std::optional<Row> row = work.skips_what_cannot_run
                                       ? try_row(work, output, i)
                                       : run_row(work.cells, i, work.backend);
    if (row) {
      const Row noted = with_planned_notes(*row, work.cells.rows[i]);
      output.on_row(i, work.cells.rows.size(), noted);
      log.add(i, noted);
    }
    worst = std::max(worst, row ? shortfall_of(*row) : Shortfall::skipped);
  }
  return worst;
}

Shortfall run_rounds(const FleetRun& fleet, const Hardware& hardware, const PlanOutput& output,
                     RowLog& log) {
  Shortfall worst = Shortfall::none;
  fleet.run(
      hardware, [&](std::size_t i) { return log.is_done(i); },
      [&](std::span<const std::size_t> indices, std::span<const Row> rows) {
        std::vector<Row> noted;
        for (std::size_t i = 0; i < rows.size(); ++i) {
          noted.push_back(with_planned_notes(rows[i], fleet.plan().rows[indices[i]]));
          output.on_row(indices[i], fleet.plan().rows.size(), noted.back());
          worst = std::max(worst, shortfall_of(rows[i]));
        }
        log.add(indices, noted);
      });
  return worst;
}

}  // namespace

MeasuredPlan measure_plan(const PlanWork& work, const PlanOutput& output) {
  if (!work.skips_what_cannot_run) {
    check_all(work);
  }
  RowLog log(work.fleet ? work.fleet->plan() : work.cells, output.output, output.format,
             work.fleet ? work.fleet->identity() : work.search);
  log.set_table_style(output.table_style);
  if (output.resume_from) {
    log.resume(earlier_rows(*output.resume_from));
  } else if (output.shared_with_shards) {
    log.keep_others(earlier_rows(*output.shared_with_shards));
  }
  if (work.hardware.checks_payload()) {
    log.require_checked_payload();
  }
  MeasuredPlan measured;
  try {
    measured.shortfall = work.fleet ? run_rounds(*work.fleet, work.hardware, output, log)
                                    : run_rows(work, output, log);
  } catch (const Interrupted& interrupted) {
    measured.signal = interrupted.signal();
  } catch (const HostError&) {
    log.finish();
    throw;
  }
  log.finish();
  measured.rows = log.rows();
  return measured;
}

std::vector<std::string> as_run_here(std::vector<std::string> assignments, const Machine& machine,
                                     const std::string& with_nic, const Endpoints& endpoints) {
  const bool is_remote =
      endpoints.is_any_remote() || std::ranges::any_of(endpoints.hosts, &Endpoint::is_remote);
  // A NIC says nothing of traffic that stays on loopback.
  const bool uses_nic = is_remote || !endpoints.near.rails.empty() ||
                        std::ranges::any_of(endpoints.hosts, [](const Endpoint& host) {
                          return !host.rails.empty();
                        });
  assignments.insert(is_remote ? assignments.begin() : assignments.end(),
                     "platform=" + (uses_nic ? with_nic : machine.platform));
  assignments.emplace_back("software=wiretwin");
  return assignments;
}

}  // namespace wiretwin::hw
