#include "analysis/report/render/document.h"

#include <algorithm>

namespace wiretwin::reporting {

void ReportTable::drop_empty_columns() {
  for (std::size_t i = columns.size(); i-- > 1;) {
    if (std::ranges::all_of(rows, [&](const auto& row) { return row[i].text.empty(); })) {
      const auto offset = static_cast<std::ptrdiff_t>(i);
      columns.erase(columns.begin() + offset);
      for (std::vector<Text>& row : rows) {
        row.erase(row.begin() + offset);
      }
    }
  }
}

std::size_t Footnotes::add(const std::string& text) {
  constexpr std::size_t kMost = 200;
  if (const auto found = numbers_.find(text); found != numbers_.end()) {
    return found->second;
  }
  if (text.empty() || texts_.size() == kMost) {
    return 0;
  }
  texts_.push_back(text);
  return numbers_[text] = texts_.size();
}

void Document::add(Section section) {
  std::erase_if(section.tables, [](const ReportTable& table) { return table.rows.empty(); });
  std::erase(section.remarks, "");
  if (!section.pictures.empty() || !section.tables.empty() || !section.long_tables.empty() ||
      !section.commands.empty()) {
    sections.push_back(std::move(section));
  }
}

}  // namespace wiretwin::reporting
