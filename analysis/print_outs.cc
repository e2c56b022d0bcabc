#include "analysis/print_outs.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "model/base/text.h"
#include "model/scenario/variable.h"

namespace wiretwin {
namespace {

bool note_holds(const Row& row, Note::Kind kind, std::string_view word) {
  const Note* const note = find_note(row, kind);
  return note != nullptr && std::ranges::count(words_of(note->subject(), " "), word) > 0;
}

std::string with_its_value(const Row& row, std::string_view setting) {
  const Variable* const variable = find_variable(setting);
  return variable == nullptr ? ""
                             : fmt::format("{}={}", setting, to_text(variable->read(row.cell)));
}

}  // namespace

bool is_print_out(const Row& row) { return find_note(row, Note::Kind::printed) != nullptr; }

bool is_typed(const Row& row) {
  return !is_print_out(row) && find_note(row, Note::Kind::assumptions) == nullptr &&
         row.outcome.source != "hw" && row.outcome.source != "sim";
}

bool was_printed(const Row& row, std::string_view setting) {
  return note_holds(row, Note::Kind::printed, setting);
}

bool is_assumed(const Row& row, std::string_view setting) {
  return note_holds(row, Note::Kind::assumptions, with_its_value(row, setting));
}

bool is_inferred(const Row& row, std::string_view setting) {
  return note_holds(row, Note::Kind::inferred, with_its_value(row, setting));
}

std::string lack_of(const Row& row) {
  for (const Note& note : row.notes) {
    const std::string setting = note.text.substr(0, note.text.find('='));
    if (note.kind == Note::Kind::stand_in &&
        note.text.starts_with(with_its_value(row, setting) + " ")) {
      return setting == "platform"
                 ? fmt::format(
                       "{}; describe the machine with --set platform=NAME, where NAME is built in "
                       "or a file that `wiretwin calibrate` fits to a healthy run",
                       note.subject())
                 : fmt::format("{}; give it with --set {}=VALUE", note.subject(), setting);
    }
  }
  return {};
}

double sustained_share(const Row& row) {
  constexpr double kOverlap = 0.94;
  const bool is_sum = row.outcome.flow_gbps_min && row.cell.direction == Direction::one_way;
  return is_print_out(row) && (is_sum || find_note(row, Note::Kind::beside_others) != nullptr)
             ? kOverlap
             : 1;
}

Figure in_place_rate(const Row& row) {
  const ExtraColumn* const column = find_named(row.extras, kInPlaceColumn);
  double time_us = 0;
  if (column != nullptr && row.cell.is_collective()) {
    std::from_chars(column->text.data(), std::to_address(column->text.end()), time_us);
  }
  return time_us > 0 ? Figure(row.cell.payload.bits() / time_us / 1e3) : std::nullopt;
}

}  // namespace wiretwin
