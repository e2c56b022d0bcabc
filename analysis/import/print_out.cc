#include "analysis/import/print_out.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/import/clients.h"
#include "analysis/import/importers.h"
#include "analysis/import/machines.h"
#include "analysis/import/margins.h"
#include "analysis/import/unread_tools.h"
#include "model/base/clean_text.h"

namespace wiretwin::importing {
namespace {

Findings read_lines(const std::string& name, std::string_view text, bool or_silent) {
  std::vector<std::string_view> line_starts;
  for (const Importer& importer : importers()) {
    line_starts.insert(line_starts.end(), importer.line_starts.begin(), importer.line_starts.end());
  }
  const TextFile plain{name, without_labels(text, line_starts)};
  Findings findings{.file = name};
  for (const Importer& importer : importers()) {
    if (importer.format == Importer::Format::print_out &&
        (or_silent || importer.recognises(plain))) {
      importer.read(plain, findings);
    }
  }
  if (!std::ranges::all_of(findings.readings, &Reading::is_doubtful)) {
    std::erase_if(findings.readings, [](const Reading& reading) { return reading.is_doubtful; });
  }
  return findings;
}

std::ptrdiff_t figures_in(const Findings& findings) {
  return std::ranges::count_if(
      findings.readings, [](const Reading& reading) { return !reading.row.outcome.has_failed(); });
}

/// Rows of a table are equally long too, so lines count as wrapped only if joining them mends some.
Findings read_wrapped_or_not(const std::string& name, std::string_view text, bool or_silent) {
  Findings as_is = read_lines(name, text, or_silent);
  const std::ptrdiff_t figures = figures_in(as_is);
  if (figures > 0 && figures == std::ssize(as_is.readings)) {
    return as_is;
  }
  if (const std::optional<std::string> joined = unwrapped(text)) {
    Findings mended = read_lines(name, *joined, or_silent);
    if (figures_in(mended) >= std::max<std::ptrdiff_t>(figures, 1) &&
        std::ssize(mended.readings) - figures_in(mended) <
            std::max<std::ptrdiff_t>(std::ssize(as_is.readings) - figures, 1)) {
      mended.warn(0, "a terminal wrapped its lines, which were joined again");
      return mended;
    }
  }
  return as_is;
}

}  // namespace

Findings read_print_out(const TextFile& file, bool or_silent) {
  const std::string text = plain_terminal_text(file.text);
  Findings findings = read_wrapped_or_not(file.name, text, or_silent);
  if (findings.readings.empty()) {
    return findings;
  }
  add_up_clients(findings.readings);
  std::ranges::stable_sort(findings.readings, {}, &Reading::line);
  if (mentions_spark(text)) {
    for (Reading& reading : findings.readings) {
      reading.guess("platform", "dgx-spark");
    }
  }
  if (const UnreadTool* const tool = find_unread_tool(text)) {
    findings.warn(0, fmt::format("the output of {} was not read", tool->name));
  }
  return findings;
}

}  // namespace wiretwin::importing
