#include "analysis/import/planning.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "model/workload/collective.h"
#include "model/workload/llm.h"

namespace wiretwin::importing {
namespace {

/// The settings whose defaults a figure is judged by, and so are worth a word.
constexpr auto kDecisive = std::to_array<std::string_view>(
    {"platform", "link_gbps", "rails", "mtu", "hosts", "payload_bytes", "pairs"});

bool is_given(const Sweep& overrides, std::string_view name) {
  return std::ranges::any_of(overrides,
                             [&](const Axis& axis) { return axis.variable->name == name; });
}

std::string assumptions(const Setup& setup, std::span<const std::string_view> guessed,
                        const Sweep& overrides) {
  std::vector<std::string> assumed;
  for (const Setting& setting : settings()) {
    const bool is_guess =
        std::ranges::count(guessed, setting.name) > 0 && !is_given(overrides, setting.name);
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

/// `shown` is the cell as the reader left it.
std::string printed_settings(const Reading& reading, const Cell& shown, const Sweep& overrides) {
  std::vector<std::string_view> names;
  for (const Setting& setting : settings()) {
    const bool is_shown =
        is_known(setting.read(shown)) && std::ranges::count(reading.guessed, setting.name) == 0;
    if ((is_shown || std::ranges::count(reading.vouched_for, setting.name) > 0) &&
        !is_given(overrides, setting.name)) {
      names.push_back(setting.name);
    }
  }
  std::ranges::copy_if(reading.vouched_for, std::back_inserter(names), [&](std::string_view name) {
    return find_named(settings(), name) == nullptr && !is_given(overrides, name);
  });
  return fmt::to_string(fmt::join(names, " "));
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

std::vector<Note> notes_on(const Reading& reading, const Setup& setup, const Sweep& overrides) {
  std::vector<Note> notes;
  notes.reserve(reading.remarks.size() + 3);
  if (!reading.why_no_nic.empty()) {
    notes.push_back(Note::passing_no_nic(reading.why_no_nic));
  }
  for (const std::string& remark : reading.remarks) {
    notes.push_back({.text = remark});
  }
  if (!reading.lacking.empty() && !is_given(overrides, reading.lacking)) {
    const std::string value = to_text(setting_named(reading.lacking).read(setup.cell));
    notes.push_back(
        Note::standing_in(fmt::format("{}={}", reading.lacking, value), reading.why_lacking));
  }
  if (const std::string assumed = assumptions(setup, reading.guessed, overrides);
      !assumed.empty()) {
    notes.push_back(Note::assuming(assumed));
  }
  std::erase_if(notes, [](const Note& note) { return note.text.empty(); });
  return notes;
}

}  // namespace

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

Plan plan_readings(Findings findings, bool is_print_out, const Sweep& overrides, Catalog& catalog) {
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
    outcome.note.clear();
    for (const Note& note : notes_on(reading, plan.setups[i], overrides)) {
      if (said.insert(note.text).second) {
        findings.warn(
            0, note.text + (note.kind == Note::Kind::assumptions ? "; --set changes them" : ""));
      }
      add_note(plan.rows[i], note);
    }
    if (reading.may_share_link) {
      add_note(plan.rows[i], Note::beside_others());
    }
    if (is_print_out) {
      add_note(plan.rows[i], Note::printing(printed_settings(
                                 reading, results.rows[i / rows_each].cell, overrides)));
    }
  }
  number_repeats(plan.rows);
  plan.warnings = std::move(findings.warnings);
  return plan;
}

Plan plan_cells(Findings& findings, const Sweep& overrides, Catalog& catalog) {
  findings.cells = overridden(std::move(findings.cells), overrides);
  Plan plan = plan_scenario({.common = findings.cells}, {}, catalog);
  if (const std::string text = assumptions(plan.setups.front(), {}, {}); !text.empty()) {
    findings.warn(0, Note::assuming(text).text + "; --set changes them");
  }
  for (const Setup& setup : plan.setups) {
    if (const std::string lack = setup.cell.is_llm_step() ? lack_of_gpu_memory(setup) : "";
        !lack.empty()) {
      findings.warn(0, lack);
    }
  }
  plan.warnings = std::move(findings.warnings);
  return plan;
}

}  // namespace wiretwin::importing
