#include "analysis/import/import.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "analysis/import/daqiri.h"
#include "analysis/import/iperf3.h"
#include "analysis/import/llm_config.h"
#include "analysis/import/paste.h"
#include "model/base/clean_text.h"
#include "model/base/text.h"
#include "model/rows/record.h"
#include "model/workload/collective.h"
#include "model/workload/llm.h"

namespace wiretwin {
namespace {

using importing::Findings;
using importing::Reading;

struct Tool {
  bool (*shows)(std::string_view);
  void (*read)(std::string_view, Findings&);
};

constexpr std::array kTools{Tool{importing::shows_perftest, importing::read_perftest},
                            Tool{importing::shows_iperf3, importing::read_iperf3},
                            Tool{importing::shows_nccl_tests, importing::read_nccl_tests}};

/// The settings whose defaults a figure is judged by, and so are worth a word.
constexpr auto kDecisive = std::to_array<std::string_view>(
    {"platform", "link_gbps", "rails", "mtu", "hosts", "payload_bytes", "pairs"});

enum class FileKind { own_results, daqiri_results, daqiri_bench, llm_config, other };

/// Whether it tells what to run, and holds no results.
bool describes_cells(FileKind kind) {
  return kind == FileKind::daqiri_bench || kind == FileKind::llm_config;
}

bool is_own_column(std::string_view name) {
  const std::string canonical = canonical_name(name);
  return canonical == "payload_bytes" || canonical == "transport" || canonical == kSchemaColumn;
}

/// wiretwin's own rows go first, because a note in them may quote any tool.
FileKind kind_of(const TextFile& file) {
  const std::string_view start = trimmed(std::string_view(file.text).substr(0, 1 << 16));
  if (importing::is_llm_config(file)) {
    return FileKind::llm_config;
  }
  if (start.starts_with('{')) {
    const std::string_view line = trimmed(start.substr(0, start.find('\n')));
    const bool is_row = line.ends_with('}') && !importing::contains(line, R"("test_info")") &&
                        !importing::shows_iperf3_json(line);
    if (is_row) {
      return FileKind::own_results;
    }
  } else if (has_csv_header(file, is_own_column)) {
    return FileKind::own_results;
  } else if (importing::is_daqiri_results(file)) {
    return FileKind::daqiri_results;
  }
  return importing::is_daqiri_bench(file) ? FileKind::daqiri_bench : FileKind::other;
}

/// `or_silent` also takes a command that printed nothing, which a scenario's comment resembles.
Findings findings_in(const TextFile& file, bool or_silent) {
  Findings findings{.file = file.name};
  const std::string text = plain_terminal_text(file.text);
  for (const Tool& tool : kTools) {
    if (or_silent || tool.shows(text)) {
      tool.read(text, findings);
    }
  }
  std::ranges::stable_sort(findings.readings, {}, &Reading::line);
  return findings;
}

bool is_empty(const Findings& findings) {
  return findings.readings.empty() && findings.warnings.empty();
}

/// A scenario's comments may quote any tool.
bool is_scenario(const TextFile& file) {
  if (file.name.ends_with(".yaml") || file.name.ends_with(".yml")) {
    return true;
  }
  try {
    read_scenario(file);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

/// Gives a cell's rows the numbers from 1, but keeps those that they have, if they are distinct.
void number_repeats(std::span<Row> rows) {
  std::map<std::string, std::set<Count>> taken;
  for (Row& row : rows) {
    std::set<Count>& reps = taken[identity(row.cell)];
    if (!row.outcome.rep || reps.contains(*row.outcome.rep)) {
      row.outcome.rep = reps.empty() ? 1 : *reps.rbegin() + 1;
    }
    reps.insert(row.outcome.rep.value_or(1));
  }
}

std::string assumptions(const Setup& setup, std::span<const std::string_view> guessed,
                        const Sweep& overrides) {
  std::vector<std::string> assumed;
  for (const Setting& setting : settings()) {
    const auto is_given = [&](const Axis& axis) { return axis.variable->setting == &setting; };
    const bool is_guess =
        std::ranges::count(guessed, setting.name) > 0 && std::ranges::none_of(overrides, is_given);
    const bool applies = !setup.cell.is_collective() ||
                         (setting.name != "pairs" && setting.name != "hosts" &&
                          (setting.name != "payload_bytes" || !setup.cell.is_llm_step()));
    if (is_guess ||
        (applies && !setup.is_stated(setting) && std::ranges::count(kDecisive, setting.name) > 0)) {
      assumed.push_back(fmt::format("{}={}", setting.name, to_text(setting.read(setup.cell))));
    }
  }
  return fmt::to_string(fmt::join(assumed, " "));
}

/// perftest adds up both directions, even where only `--set` says that there were two.
void share_between_directions(const Reading& reading, Row& row) {
  if (std::ranges::count(reading.guessed, "direction") == 0) {
    return;
  }
  for (Figure* figure : {&row.outcome.gbps, &row.outcome.pps}) {
    if (*figure) {
      **figure /= static_cast<double>(row.cell.directions());
    }
  }
}

Plan plan_findings(Findings findings, const Sweep& overrides, Catalog& catalog) {
  if (findings.readings.empty()) {
    throw InputError(findings.warnings.empty() ? findings.file + ": the file has no rows"
                                               : findings.warnings.front());
  }
  ResultsFile results;
  results.rows.reserve(findings.readings.size());
  for (Reading& reading : findings.readings) {
    results.rows.push_back(std::move(reading.row));
    results.places.push_back({findings.file, reading.line});
  }
  Plan plan = plan_results(results, overrides, catalog);
  const std::size_t rows_each = plan.rows.size() / findings.readings.size();
  std::set<std::string> said;
  for (std::size_t i = 0; i < plan.rows.size(); ++i) {
    const Reading& reading = findings.readings[i / rows_each];
    Outcome& outcome = plan.rows[i].outcome;
    if (outcome.has_failed()) {
      findings.warn(reading.line, "failed: " + outcome.note);
      continue;
    }
    share_between_directions(reading, plan.rows[i]);
    if (const Cell& cell = plan.rows[i].cell; cell.is_collective() && outcome.time_us) {
      set_collective_time(outcome, cell, *outcome.time_us);
    }
    std::vector<Note> notes;
    notes.reserve(reading.remarks.size() + 2);
    if (!reading.why_no_nic.empty()) {
      notes.push_back(Note::passing_no_nic(reading.why_no_nic));
    }
    for (const std::string& remark : reading.remarks) {
      notes.push_back({.text = remark});
    }
    if (const std::string assumed = assumptions(plan.setups[i], reading.guessed, overrides);
        !assumed.empty()) {
      notes.push_back(Note::assuming(assumed));
    }
    std::erase_if(notes, [](const Note& note) { return note.text.empty(); });
    outcome.note.clear();
    for (const Note& note : notes) {
      if (said.insert(note.text).second) {
        findings.warn(
            0, note.text + (note.kind == Note::Kind::assumptions ? "; --set changes them" : ""));
      }
      add_note(plan.rows[i], note);
    }
  }
  number_repeats(plan.rows);
  plan.warnings = std::move(findings.warnings);
  return plan;
}

struct PlannedBench {
  Sweep sweep;
  Plan plan;
};

PlannedBench plan_bench(const TextFile& file, const Sweep& overrides, Catalog& catalog) {
  Findings findings{.file = file.name};
  const auto read = kind_of(file) == FileKind::llm_config ? importing::read_llm_config
                                                          : importing::read_daqiri_bench;
  PlannedBench bench{overridden(read(file, findings), overrides)};
  bench.plan = plan_scenario({.common = bench.sweep}, {}, catalog);
  if (const std::string text = assumptions(bench.plan.setups.front(), {}, {}); !text.empty()) {
    findings.warn(0, Note::assuming(text).text + "; --set changes them");
  }
  for (const Setup& setup : bench.plan.setups) {
    if (const std::string lack = setup.cell.is_llm_step() ? lack_of_gpu_memory(setup) : "";
        !lack.empty()) {
      findings.warn(0, lack);
    }
  }
  bench.plan.warnings = std::move(findings.warnings);
  return bench;
}

std::string yaml_entry(const Axis& axis) {
  std::vector<std::string> values;
  for (const Value& value : axis.values) {
    const std::string text = to_text(value);
    const bool is_plain =
        text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._+-") == std::string::npos;
    values.push_back(is_plain ? text : json_string(text));
  }
  return values.size() == 1 ? fmt::format("{}: {}", axis.variable->name, values.front())
                            : fmt::format("{}: [{}]", axis.variable->name, fmt::join(values, ", "));
}

std::string scenario_text(const std::vector<Sweep>& groups) {
  std::string text = groups.size() == 1 ? "version: 1\n" : "version: 1\ncells:\n";
  for (const Sweep& group : groups) {
    std::vector<std::string> entries;
    std::ranges::transform(group, std::back_inserter(entries), yaml_entry);
    text += groups.size() == 1 ? fmt::format("{}\n", fmt::join(entries, "\n"))
                               : fmt::format("  - {}\n", fmt::join(entries, "\n    "));
  }
  return text;
}

}  // namespace

Plan plan_any_results(const TextFile& file, const Sweep& overrides, Catalog& catalog) {
  const FileKind kind = kind_of(file);
  Findings findings{.file = file.name};
  if (kind == FileKind::daqiri_results) {
    importing::read_daqiri_results(file, findings);
    return plan_findings(std::move(findings), overrides, catalog);
  }
  if (kind == FileKind::other) {
    findings = findings_in(file, false);
  }
  if (is_empty(findings) && kind != FileKind::llm_config && is_results_file(file)) {
    return plan_results(read_results(file), overrides, catalog);
  }
  if (is_empty(findings) && !describes_cells(kind)) {
    findings = findings_in(file, true);
  }
  if (is_empty(findings)) {
    throw InputError({file.name},
                     fmt::format("{}expected results: CSV with a header, JSON Lines, or the output "
                                 "of perftest, iperf3, nccl-tests or DAQIRI",
                                 trimmed(file.text).empty() ? "the file is empty; " : ""));
  }
  return plan_findings(std::move(findings), overrides, catalog);
}

Plan plan_any_file(const TextFile& file, const Sweep& overrides, Catalog& catalog) {
  const FileKind kind = kind_of(file);
  if (describes_cells(kind)) {
    return plan_bench(file, overrides, catalog).plan;
  }
  if (kind == FileKind::daqiri_results) {
    return plan_any_results(file, overrides, catalog);
  }
  if (kind == FileKind::other && !is_scenario(file)) {
    if (Findings findings = findings_in(file, false); !is_empty(findings)) {
      return plan_findings(std::move(findings), overrides, catalog);
    }
  }
  return plan_file(file, overrides, catalog);
}

Imported import_files(std::span<const TextFile> files, const Sweep& overrides, Catalog& catalog) {
  Imported imported;
  std::vector<Sweep> benches;
  for (const TextFile& file : files) {
    PlannedBench read = describes_cells(kind_of(file))
                            ? plan_bench(file, overrides, catalog)
                            : PlannedBench{.plan = plan_any_results(file, overrides, catalog)};
    if (!read.sweep.empty()) {
      benches.push_back(std::move(read.sweep));
    }
    if (std::ssize(imported.rows) + std::ssize(read.plan.rows) > kCellLimit) {
      throw InputError({file.name},
                       fmt::format("with this file, more than the limit of {} rows", kCellLimit));
    }
    for (std::size_t i = 0; i < read.plan.rows.size(); ++i) {
      imported.rows.push_back(std::move(read.plan.rows[i]));
      imported.rows.back().cell.known = read.plan.setups[i].stated;
    }
    std::ranges::move(read.plan.warnings, std::back_inserter(imported.warnings));
  }
  if (files.size() > 1) {
    number_repeats(imported.rows);
  }
  if (benches.size() == files.size()) {
    imported.scenario = scenario_text(benches);
  }
  return imported;
}

}  // namespace wiretwin
