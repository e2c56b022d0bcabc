// Writes findings: CSV and JSON Lines for programs, a table for people.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "hw/doctor/doctor.h"
#include "hw/host/sysfs.h"
#include "model/base/text.h"
#include "model/base/wrap.h"
#include "model/rows/record.h"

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

std::string csv_line(const Finding& finding, std::string ExtraColumn::* part) {
  std::string line;
  for (const ExtraColumn& field : fields_of(finding)) {
    line += csv_field(field.*part) + ",";
  }
  line.back() = '\n';
  return line;
}

std::string json_line(const Finding& finding) {
  std::string line;
  for (const ExtraColumn& field : fields_of(finding)) {
    const std::string value = field.is_json ? field.text : json_string(field.text);
    line += fmt::format("{}{}:{}", line.empty() ? "{" : ",", json_string(field.name),
                        field.text.empty() ? "null" : value);
  }
  return line + "}\n";
}

/// `start`, and then the text in a column of its own.
std::string hanging(const std::string& start, const std::string& text) {
  const std::size_t indent = start.size() + 1;
  std::string lines;
  for (const std::string& line :
       wrap_words(words_of(printable(text)), kTableWidth - std::min(indent, kTableWidth))) {
    lines += fmt::format("{:<{}}{}\n", lines.empty() ? start : "", indent, line);
  }
  return lines.empty() ? start + "\n" : lines;
}

std::string table_of(std::span<const Finding> findings, Palette palette) {
  std::size_t width = 0;
  for (const Finding& finding : findings) {
    width = std::max(width, finding.subject.size());
  }
  const auto start = [&](std::string_view level, std::string_view check, std::string_view subject) {
    return fmt::format("{:<8}  {:<10}  {:<{}} ", level, check, printable(subject), width);
  };
  std::string table = hanging(start("level", "check", "subject"), "finding");
  for (const Finding& finding : findings) {
    const std::string_view level = name_of(finding.level);
    table +=
        palette.paint(level, kSeverityTones.at(static_cast<std::size_t>(finding.level))) +
        hanging(start(level, finding.check, finding.subject), finding.text).substr(level.size());
    if (finding.cost) {
      table += hanging(start("", "", ""),
                       fmt::format("Cost: {} Gb/s ({})", gain_of(finding), finding.cost->basis));
    }
    if (!finding.fix.empty()) {
      // Unbroken, so that a command can be copied.
      table += fmt::format("{} Fix: {}\n", start("", "", ""), printable(finding.fix));
    }
  }
  return table;
}

}  // namespace

std::string format_findings(std::span<const Finding> findings, Format format, Palette palette) {
  if (format == Format::table) {
    return table_of(findings, palette);
  }
  std::string text = format == Format::csv ? csv_line({}, &ExtraColumn::name) : "";
  for (const Finding& finding : findings) {
    text += format == Format::csv ? csv_line(finding, &ExtraColumn::text) : json_line(finding);
  }
  return text;
}

}  // namespace wiretwin::hw
