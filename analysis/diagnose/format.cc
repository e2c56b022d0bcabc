#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "analysis/diagnose/diagnose.h"
#include "model/base/text.h"
#include "model/base/wrap.h"

namespace wiretwin {
namespace {

constexpr std::size_t kWidth = 100;
constexpr std::size_t kIndent = 12;
constexpr std::size_t kMostCellsListed = 8;

std::string labelled(std::string_view label, std::string_view text) {
  return text.empty() ? "" : fmt::format("  {:<{}}{}\n", label, kIndent - 2, printable(text));
}

std::string labelled_paragraph(std::string_view label, std::string_view text) {
  std::string lines;
  for (const std::string& line : wrap_text(text, kWidth - kIndent)) {
    lines += labelled(lines.empty() ? label : "", line);
  }
  return lines;
}

/// Its place among the rows, with its transport and size or its traffic file.
std::string cell_name(std::span<const Row> rows, std::size_t index) {
  const Cell& cell = rows[index].cell;
  if (cell.has_traffic_file()) {
    return fmt::format("{} ({})", index + 1, cell.traffic);
  }
  return fmt::format("{} ({}, {} B)", index + 1, name_of(cell.transport), cell.payload.count());
}

/// The rows that have one cause, or one remark.
struct CauseGroup {
  const Diagnosis* first = nullptr;
  std::vector<std::size_t> rows;
};

std::string format_group(std::span<const Row> rows, const CauseGroup& group) {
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
  return "\n" + labelled_paragraph(are_many ? "Rows" : "Row", cells) +
         labelled_paragraph("Cause", diagnosis.cause.empty() ? "no fault found" : diagnosis.cause) +
         labelled_paragraph("Evidence", prefix + diagnosis.evidence) +
         labelled("Confirm", diagnosis.confirm) + labelled_paragraph("Fix", diagnosis.fix) +
         labelled_paragraph("Also fits", diagnosis.other_causes);
}

}  // namespace

std::string format_diagnoses(std::span<const Row> rows) {
  std::vector<CauseGroup> groups;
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
                           [](const CauseGroup& group) { return group.first->cause.empty(); });
  std::string text;
  for (const CauseGroup& group : groups) {
    text += format_group(rows, group);
  }
  return text;
}

}  // namespace wiretwin
