#include "analysis/diagnose/set_up/restating.h"

#include <algorithm>
#include <map>
#include <set>

#include "model/base/text.h"
#include "model/network/ceilings.h"

namespace wiretwin::diagnosing {
namespace {

/// A row that reaches this share of its link's rate is limited by it.
constexpr double kFullRate = 0.9;

/// Removes the row's assumptions, and gives their names.
std::vector<std::string> take_assumptions(Row& row) {
  std::vector<std::string> names;
  const Note* const note = find_note(row, Note::Kind::assumptions);
  if (note == nullptr) {
    return names;
  }
  for (const std::string_view word : words_of(note->subject(), " ")) {
    names.emplace_back(word.substr(0, word.find('=')));
  }
  std::string& text = row.outcome.note;
  if (const std::size_t at = text.find(note->text + "; "); at != std::string::npos) {
    text.erase(at, note->text.size() + 2);
  }
  std::erase_if(row.notes, [](const Note& own) { return own.kind == Note::Kind::assumptions; });
  return names;
}

/// The notes that it adds.
std::vector<Note> restate_notes(Row& row, const Setup& setup, const Restatement& restatement) {
  std::vector<std::string> names = take_assumptions(row);
  for (const Assignment& change : restatement.assumed) {
    if (std::ranges::count(names, change.name) == 0) {
      names.push_back(change.name);
    }
  }
  Changes assumed;
  for (const std::string& name : names) {
    const Variable* const variable = find_variable(name);
    if (variable != nullptr && find_named(restatement.inferred, name) == nullptr) {
      assumed.push_back({name, variable->read(row.cell)});
    }
  }
  std::vector<Note> notes;
  if (!restatement.why_undescribed.empty()) {
    notes.push_back(Note::standing_in("platform=generic", restatement.why_undescribed));
  } else if (restatement.judges_only_full_rate &&
             rate_of(row) < kFullRate * ceilings_of(setup).wire.in_gbps()) {
    notes.push_back(Note::standing_in(
        "platform=generic",
        "below the link's rate the machine decides, and the print-out names none"));
  }
  if (!restatement.inferred.empty()) {
    notes.push_back(Note::inferring(text_of(restatement.inferred)));
  }
  if (!assumed.empty()) {
    notes.push_back(Note::assuming(text_of(assumed)));
  }
  for (const Note& note : notes) {
    add_note(row, note);
  }
  return notes;
}

/// `replaced` holds, for each old note of assumptions, the texts that now stand for it.
std::vector<std::string> restated_warnings(
    const std::vector<std::string>& warnings,
    const std::map<std::string, std::set<std::string>>& replaced) {
  std::vector<std::string> kept;
  for (const std::string& warning : warnings) {
    const auto old = std::ranges::find_if(replaced, [&](const auto& entry) {
      return warning.find(": " + entry.first + ";") != std::string::npos;
    });
    if (old == replaced.end()) {
      kept.push_back(warning);
      continue;
    }
    for (const std::string& text : old->second) {
      kept.push_back(
          std::string(warning).replace(warning.find(old->first), old->first.size(), text));
    }
  }
  return kept;
}

}  // namespace

std::optional<Setup> resolved(const Setup& setup, const Changes& changes, Catalog& catalog) {
  Cell cell = stated_cell(setup);
  for (const auto& [name, value] : changes) {
    variable_named(name).write(cell, value);
  }
  try {
    Setup changed = catalog.resolve(std::move(cell));
    changed.rep = setup.rep;
    return changed;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Plan restated(Plan plan, std::span<const Restatement> restatements, Catalog& catalog) {
  std::vector<Setup> setups;
  setups.reserve(plan.setups.size());
  std::map<std::string, std::set<std::string>> replaced;
  for (std::size_t i = 0; i < plan.rows.size(); ++i) {
    Row& row = plan.rows[i];
    Changes changes = restatements[i].assumed;
    changes.insert(changes.end(), restatements[i].inferred.begin(), restatements[i].inferred.end());
    const std::optional<Setup> setup =
        changes.empty() ? std::nullopt : resolved(plan.setups[i], changes, catalog);
    setups.push_back(setup.value_or(plan.setups[i]));
    const Note* const old = find_note(row, Note::Kind::assumptions);
    const std::string old_text = old != nullptr ? old->text : "";
    if (!setup) {
      continue;
    }
    row.cell = setup->cell;
    std::string text;
    for (const Note& note : restate_notes(row, *setup, restatements[i])) {
      if (note.kind != Note::Kind::stand_in) {
        text += (text.empty() ? "" : "; ") + note.text;
      }
    }
    replaced[old_text].insert(text);
  }
  return {std::move(plan.rows), std::move(setups), restated_warnings(plan.warnings, replaced)};
}

}  // namespace wiretwin::diagnosing
