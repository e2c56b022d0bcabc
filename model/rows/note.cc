#include "model/rows/note.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/rows/row.h"

namespace wiretwin {
namespace {

constexpr std::string_view kAssumed = "assumed ";
constexpr std::string_view kCannotReach = "cannot reach ";
constexpr std::string_view kPassedNoNic = ", so the traffic passed no NIC";
constexpr std::string_view kPrinted = "read from the print-out: ";
constexpr std::string_view kInferred = "inferred from the figures: ";
constexpr std::string_view kBesideOthers = "other clients may have shared the link";
constexpr std::string_view kStandsIn = " only stands in: ";
constexpr std::string_view kHighestRate = "the highest rate with at most ";
constexpr std::string_view kBetweenNotes = "; ";

}  // namespace

std::string unreachable_note(std::string_view host) {
  return std::string(kCannotReach).append(host).append(": ");
}

Note Note::assuming(std::string_view settings) {
  return {Kind::assumptions, std::string(kAssumed).append(settings)};
}

Note Note::not_reaching(std::string_view host, std::string_view problem) {
  return {Kind::unreachable, unreachable_note(host).append(problem), std::string(host)};
}

Note Note::passing_no_nic(std::string_view why) {
  return {Kind::no_nic, std::string(why).append(kPassedNoNic)};
}

Note Note::printing(std::string_view settings) {
  return {Kind::printed, std::string(kPrinted).append(settings)};
}

Note Note::inferring(std::string_view settings) {
  return {Kind::inferred, std::string(kInferred).append(settings)};
}

Note Note::beside_others() { return {Kind::beside_others, std::string(kBesideOthers)}; }

Note Note::standing_in(std::string_view setting, std::string_view why) {
  return {Kind::stand_in, std::string(setting).append(kStandsIn).append(why)};
}

Note Note::highest_rate(double allowed_loss_pct, int trials) {
  return {Kind::loss_free,
          fmt::format("{}{}% loss, of {} tried", kHighestRate, allowed_loss_pct, trials)};
}

std::string_view Note::subject() const {
  if (kind == Kind::loss_free) {
    const std::string_view rest = std::string_view(text).substr(kHighestRate.size());
    return rest.substr(0, rest.find_first_not_of("0123456789.e-"));
  }
  const std::string_view lead = kind == Kind::assumptions ? kAssumed : ": ";
  const std::size_t found = text.find(lead);
  return std::string_view(text).substr(found == std::string::npos ? 0 : found + lead.size());
}

void add_note(Row& row, Note note) {
  row.outcome.note.append(row.outcome.note.empty() ? "" : kBetweenNotes).append(note.text);
  row.notes.push_back(std::move(note));
}

const Note* find_note(const Row& row, Note::Kind kind) {
  const auto found = std::ranges::find(row.notes, kind, &Note::kind);
  return found == row.notes.end() ? nullptr : &*found;
}

std::vector<Note> read_notes(std::string_view column) {
  if (const std::size_t colon = column.find(": ");
      column.starts_with(kCannotReach) && colon != std::string_view::npos) {
    const std::string_view host = column.substr(0, colon).substr(kCannotReach.size());
    return {Note::not_reaching(host, column.substr(colon + 2))};
  }
  std::vector<Note> notes;
  while (!column.empty()) {
    const std::string_view text = column.substr(0, column.find(kBetweenNotes));
    if (text.starts_with(kAssumed)) {
      notes.push_back(Note::assuming(text.substr(kAssumed.size())));
    } else if (text.ends_with(kPassedNoNic)) {
      notes.push_back({Note::Kind::no_nic, std::string(text)});
    } else if (text.starts_with(kPrinted)) {
      notes.push_back({Note::Kind::printed, std::string(text)});
    } else if (text.starts_with(kInferred)) {
      notes.push_back({Note::Kind::inferred, std::string(text)});
    } else if (text.starts_with(kHighestRate)) {
      notes.push_back({Note::Kind::loss_free, std::string(text)});
    } else if (text == kBesideOthers) {
      notes.push_back(Note::beside_others());
    } else if (text.find(kStandsIn) != std::string_view::npos) {
      notes.push_back({Note::Kind::stand_in, std::string(text)});
    }
    column.remove_prefix(std::min(column.size(), text.size() + kBetweenNotes.size()));
  }
  return notes;
}

}  // namespace wiretwin
