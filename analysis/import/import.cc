#include "analysis/import/import.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/import/importers.h"
#include "analysis/import/planning.h"
#include "analysis/import/print_out.h"
#include "analysis/import/unread_tools.h"
#include "model/base/text.h"
#include "model/rows/record.h"

namespace wiretwin {
namespace {

using importing::Findings;
using importing::Importer;

bool is_own_column(std::string_view name) {
  const std::string canonical = canonical_name(name);
  return canonical == "payload_bytes" || canonical == "transport" || canonical == kSchemaColumn;
}

bool holds_own_rows(const TextFile& file) {
  const std::string_view start = trimmed(std::string_view(file.text).substr(0, 1 << 16));
  if (!start.starts_with('{')) {
    return has_csv_header(file, is_own_column);
  }
  const TextFile line{file.name, std::string(trimmed(start.substr(0, start.find('\n'))))};
  return line.text.ends_with('}') &&
         std::ranges::none_of(importing::importers(), [&](const Importer& importer) {
           return importer.owns_json != nullptr && importer.owns_json(line);
         });
}

/// What a file is, as far as that shows without reading it as a paste.
struct FileKind {
  /// wiretwin's own rows go first, because a note in them may quote any tool.
  explicit FileKind(const TextFile& file) : is_own(holds_own_rows(file)) {
    for (const Importer& importer : importing::importers()) {
      if (may_be_paste() && importer.format != Importer::Format::print_out &&
          importer.recognises(file)) {
        whole = importer;
      }
    }
  }

  bool may_be_paste() const { return !is_own && whole.read == nullptr; }
  bool holds_cells() const { return whole.format == Importer::Format::cells; }
  bool holds_others_results() const { return whole.format == Importer::Format::results; }

  Findings read(const TextFile& file) const {
    Findings findings{.file = file.name};
    whole.read(file, findings);
    return findings;
  }

  bool is_own;
  Importer whole;
};

bool is_empty(const Findings& findings) {
  return findings.readings.empty() && findings.warnings.empty();
}

/// A scenario's comments may quote any tool.
bool is_scenario(const TextFile& file) {
  if (file.name.ends_with(".yaml") || file.name.ends_with(".yml")) {
    return true;
  }
  try {
    read_scenario(file);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

[[noreturn]] void refuse_as_results(const TextFile& file) {
  std::vector<std::string_view> names;
  for (const Importer& importer : importing::importers()) {
    if (importer.format != Importer::Format::cells) {
      names.push_back(importer.name);
    }
  }
  throw InputError(
      {file.name},
      fmt::format("{}expected results: CSV with a header, JSON Lines, or the output of {}",
                  trimmed(file.text).empty() ? "the file is empty; " : "", fmt::join(names, ", ")));
}

void refuse_unread_tool(const TextFile& file) {
  if (const importing::UnreadTool* const tool = importing::find_unread_tool(file.text)) {
    throw InputError({file.name}, importing::refusal_of(*tool));
  }
}

std::string yaml_entry(const Axis& axis) {
  std::vector<std::string> values;
  for (const Value& value : axis.values) {
    const std::string text = to_text(value);
    const bool is_plain =
        text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._+-") == std::string::npos;
    values.push_back(is_plain ? text : json_string(text));
  }
  return values.size() == 1 ? fmt::format("{}: {}", axis.variable->name, values.front())
                            : fmt::format("{}: [{}]", axis.variable->name, fmt::join(values, ", "));
}

std::string scenario_text(const std::vector<Sweep>& groups) {
  std::string text = groups.size() == 1 ? "version: 1\n" : "version: 1\ncells:\n";
  for (const Sweep& group : groups) {
    std::vector<std::string> entries;
    std::ranges::transform(group, std::back_inserter(entries), yaml_entry);
    text += groups.size() == 1 ? fmt::format("{}\n", fmt::join(entries, "\n"))
                               : fmt::format("  - {}\n", fmt::join(entries, "\n    "));
  }
  return text;
}

}  // namespace

Plan plan_any_results(const TextFile& file, const Sweep& overrides, Catalog& catalog) {
  const FileKind kind(file);
  if (kind.holds_others_results()) {
    return importing::plan_readings(kind.read(file), false, overrides, catalog);
  }
  if (kind.holds_cells()) {
    refuse_as_results(file);
  }
  Findings findings = kind.is_own ? Findings{} : importing::read_print_out(file, false);
  if (is_empty(findings) && !kind.is_own) {
    refuse_unread_tool(file);
  }
  if (is_empty(findings) && is_results_file(file)) {
    return plan_own_results(read_results(file), overrides, catalog);
  }
  if (is_empty(findings)) {
    findings = importing::read_print_out(file, true);
  }
  if (is_empty(findings)) {
    refuse_as_results(file);
  }
  return importing::plan_readings(std::move(findings), true, overrides, catalog);
}

Plan plan_any_file(const TextFile& file, const Sweep& overrides, Catalog& catalog) {
  const FileKind kind(file);
  if (kind.holds_cells()) {
    Findings findings = kind.read(file);
    return importing::plan_cells(findings, overrides, catalog);
  }
  if (kind.holds_others_results()) {
    return plan_any_results(file, overrides, catalog);
  }
  if (kind.may_be_paste() && !is_scenario(file)) {
    if (Findings findings = importing::read_print_out(file, false); !is_empty(findings)) {
      return importing::plan_readings(std::move(findings), true, overrides, catalog);
    }
  }
  return plan_file(file, overrides, catalog);
}

Imported import_files(std::span<const TextFile> files, const Sweep& overrides, Catalog& catalog) {
  Imported imported;
  std::vector<Sweep> benches;
  for (const TextFile& file : files) {
    Plan plan;
    if (const FileKind kind(file); kind.holds_cells()) {
      Findings findings = kind.read(file);
      plan = importing::plan_cells(findings, overrides, catalog);
      benches.push_back(std::move(findings.cells));
    } else {
      plan = plan_any_results(file, overrides, catalog);
    }
    if (std::ssize(imported.rows) + std::ssize(plan.rows) > kCellLimit) {
      throw InputError({file.name},
                       fmt::format("with this file, more than the limit of {} rows", kCellLimit));
    }
    for (std::size_t i = 0; i < plan.rows.size(); ++i) {
      imported.rows.push_back(std::move(plan.rows[i]));
      imported.rows.back().cell.known = plan.setups[i].stated;
    }
    std::ranges::move(plan.warnings, std::back_inserter(imported.warnings));
  }
  if (files.size() > 1) {
    importing::number_repeats(imported.rows);
  }
  if (benches.size() == files.size()) {
    imported.scenario = scenario_text(benches);
  }
  return imported;
}

}  // namespace wiretwin
