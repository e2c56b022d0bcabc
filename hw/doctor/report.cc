// Writes findings: CSV and JSON Lines for programs, a table for people.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "hw/doctor/doctor.h"
#include "model/base/text.h"
#include "model/base/wrap.h"

namespace wiretwin::hw {
namespace {

constexpr auto kSeverityNames =
    std::to_array<std::string_view>({"ok", "harmless", "note", "warning", "missing"});
constexpr std::array kSeverityTones{Tone::good, Tone::plain, Tone::plain, Tone::doubtful,
                                    Tone::bad};
constexpr std::size_t kTableWidth = 110;

std::string_view name_of(Severity level) {
  return kSeverityNames.at(static_cast<std::size_t>(level));
}

std::string gain_of(const Finding& finding) {
  return finding.cost ? fmt::format("{:.1f}", finding.cost->gain.in_gbps()) : "";
}

std::vector<ExtraColumn> fields_of(const Finding& finding) {
  return {{"level", std::string(name_of(finding.level))},
          {"check", finding.check},
          {"subject", finding.subject},
          {"cost_gbps", gain_of(finding), true},
          {"finding", finding.text},
          {"fix", finding.fix},
          {"cost_basis", finding.cost ? finding.cost->basis : ""}};
}

/// The findings as columns, for Markdown and for `--columns`.
std::string grid_of(std::span<const Finding> findings, const TableStyle& style) {
  std::vector<TextColumn> columns;
  for (const ExtraColumn& field : fields_of({})) {
    columns.push_back(
        {field.name, field.is_json ? TextColumn::Holds::numbers : TextColumn::Holds::prose});
  }
  for (const Finding& finding : findings) {
    auto column = columns.begin();
    for (const ExtraColumn& field : fields_of(finding)) {
      column++->add(field.text);
    }
  }
  return lay_out(chosen_from(std::move(columns), style), style);
}

std::string counts_of(std::span<const Finding> findings) {
  const auto count = [&](Severity level) {
    return std::ranges::count(findings, level, &Finding::level);
  };
  return fmt::format("\nWarnings: {}. Notes: {}. Backends that cannot run: {}.\n",
                     count(Severity::warning), count(Severity::note),
                     std::ranges::count_if(findings, [](const Finding& finding) {
                       return finding.level == Severity::missing && finding.check == "backend";
                     }));
}

std::string table_of(std::span<const Finding> findings, const TableStyle& style) {
  std::size_t subjects = 0;
  for (const Finding& finding : findings) {
    subjects = std::max(subjects, finding.subject.size());
  }
  const std::size_t width = style.width > 0 ? std::min(style.width, kTableWidth) : kTableWidth;
  // One long subject must leave the others' findings room.
  subjects = std::min(subjects, width / 5);
  const auto start = [&](std::string_view level, std::string_view check, std::string_view subject) {
    return fmt::format("{:<8}  {:<10}  {:<{}}  ", level, check, printable(subject), subjects);
  };
  std::string table = hanging(start("level", "check", "subject"), "finding", width);
  for (const Finding& finding : findings) {
    const std::string_view level = name_of(finding.level);
    table += hanging(
        style.palette.paint(level, kSeverityTones.at(static_cast<std::size_t>(finding.level))) +
            start(level, finding.check, finding.subject).substr(level.size()),
        printable(finding.text), width);
    if (finding.cost) {
      table += hanging(
          start("", "", ""),
          printable(fmt::format("Cost: {} Gb/s ({})", gain_of(finding), finding.cost->basis)),
          width);
    }
    if (!finding.fix.empty()) {
      table += hanging(start("", "", "") + "Fix: ", printable(finding.fix), style.width,
                       wording_of(finding.fix));
    }
  }
  return table + counts_of(findings);
}

}  // namespace

std::string format_findings(std::span<const Finding> findings, Format format,
                            const TableStyle& style) {
  if (format == Format::table) {
    return style.is_markdown() || !style.columns.empty() ? grid_of(findings, style)
                                                         : table_of(findings, style);
  }
  std::string text;
  for (const Finding& finding : findings) {
    text += format_record(fields_of(finding), format, text.empty());
  }
  return text;
}

}  // namespace wiretwin::hw
