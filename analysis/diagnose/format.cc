#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "analysis/diagnose/diagnose.h"
#include "model/text.h"

namespace wiretwin {
namespace {

constexpr std::size_t kWidth = 100;
constexpr std::size_t kIndent = 12;
constexpr std::size_t kMostCellsListed = 8;

std::string unwrapped(std::string_view label, std::string_view text) {
  return text.empty() ? "" : fmt::format("  {:<{}}{}\n", label, kIndent - 2, printable(text));
}

std::string wrapped(std::string_view label, std::string_view text) {
  std::string lines;
  while (text.size() > kWidth - kIndent) {
    const std::size_t space = text.rfind(' ', kWidth - kIndent);
    if (space == std::string_view::npos) {
      break;
    }
    lines += unwrapped(lines.empty() ? label : "", text.substr(0, space));
    text.remove_prefix(space + 1);
  }
  return lines + unwrapped(lines.empty() ? label : "", text);
}

/// Its place among the rows, with its transport and size.
std::string cell_name(std::span<const Row> rows, std::size_t index) {
  const Cell& cell = rows[index].cell;
  return fmt::format("{} ({}, {} B)", index + 1, name_of(cell.transport), cell.payload.count());
}

/// The rows that have one cause, or one remark.
struct Group {
  const Diagnosis* first = nullptr;
  std::vector<std::size_t> rows;
};

std::string format_group(std::span<const Row> rows, const Group& group) {
  const Diagnosis& diagnosis = *group.first;
  std::string cells;
  for (const std::size_t index : group.rows | std::views::take(kMostCellsListed)) {
    cells += (cells.empty() ? "" : ", ") + cell_name(rows, index);
  }
  if (group.rows.size() > kMostCellsListed) {
    cells += fmt::format(" and {} more", group.rows.size() - kMostCellsListed);
  }
  const bool are_many = group.rows.size() > 1;
  const std::string prefix = are_many ? fmt::format("Row {}: ", group.rows.front() + 1) : "";
  // A command stays on one line, so that it can be copied.
  return "\n" + wrapped(are_many ? "Rows" : "Row", cells) +
         wrapped("Cause", diagnosis.cause.empty() ? "no fault found" : diagnosis.cause) +
         wrapped("Evidence", prefix + diagnosis.evidence) +
         unwrapped("Confirm", diagnosis.confirm) + wrapped("Fix", diagnosis.fix) +
         wrapped("Also fits", diagnosis.other_causes);
}

}  // namespace

std::string format_diagnoses(std::span<const Row> rows) {
  std::vector<Group> groups;
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::optional<Diagnosis>& diagnosis = rows[i].diagnosis;
    if (!diagnosis || diagnosis->evidence.empty()) {
      continue;
    }
    // Each failure has an error of its own to show.
    const std::string key = diagnosis->cause + '\n' + diagnosis->fix + '\n' +
                            (rows[i].outcome.has_failed() ? diagnosis->evidence : "");
    const auto [place, fresh] = places.emplace(key, groups.size());
    if (fresh) {
      groups.push_back({&*diagnosis});
    }
    groups[place->second].rows.push_back(i);
  }
  std::ranges::stable_sort(groups, {},
                           [](const Group& group) { return group.first->cause.empty(); });
  std::string text;
  for (const Group& group : groups) {
    text += format_group(rows, group);
  }
  return text;
}

}  // namespace wiretwin
