#include "analysis/rules/format.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

#include "model/base/text.h"
#include "model/quoting/escape.h"
#include "model/rows/record.h"

namespace wiretwin::rules {
namespace {

/// In the order of `VerdictFormat`, whose last has two names.
constexpr auto kNames =
    std::to_array<std::string_view>({"table", "json", "jsonl", "csv", "md", "markdown"});

struct Headings {
  const char* node;
  const char* accept;
  const char* issues;
  const char* category;
  const char* details;
};

Headings headings_of(VerdictFormat format) {
  if (format == VerdictFormat::json) {
    return {"index", "diagnosis/accept", "diagnosis/issue_num", "diagnosis/category",
            "diagnosis/issue_details"};
  }
  return {format == VerdictFormat::jsonl ? "index" : "node", "Accept", "Number Of Issues",
          "Category", "Defective Details"};
}

std::string categories_of(const NodeVerdict& node) {
  return fmt::to_string(fmt::join(node.categories, ","));
}

ExtraColumn field_of(const MetricColumn& column, double figure, VerdictFormat format) {
  if (std::isnan(figure)) {
    return {column.name, format == VerdictFormat::csv ? "" : "N/A"};
  }
  if (column.is_difference && format == VerdictFormat::markdown) {
    return {column.name, fmt::format("{:.2f}%", 100 * figure)};
  }
  // Ten decimals, as SuperBench has, hide the rounding of the subtraction.
  const double shown = column.is_difference ? std::round(figure * 1e10) / 1e10 + 0.0 : figure;
  return {column.name, fmt::to_string(shown), std::isfinite(shown)};
}

std::vector<ExtraColumn> fields_of(const NodeVerdict& node, const Verdicts& verdicts,
                                   VerdictFormat format) {
  const Headings headings = headings_of(format);
  std::vector<ExtraColumn> fields{{headings.node, node.name}};
  if (verdicts.listing == Listing::all) {
    fields.push_back({headings.accept, node.is_defective ? "false" : "true", true});
    fields.push_back({headings.issues, std::to_string(node.details.size()), true});
  }
  fields.push_back({headings.category, categories_of(node)});
  fields.push_back({headings.details, fmt::to_string(fmt::join(node.details, ","))});
  for (std::size_t i = 0; i < node.figures.size(); ++i) {
    fields.push_back(field_of(verdicts.columns[i], node.figures[i], format));
  }
  return fields;
}

std::string line_of(const std::vector<ExtraColumn>& fields, std::string ExtraColumn::* part,
                    VerdictFormat format) {
  std::vector<std::string> cells(fields.size());
  std::ranges::transform(fields, cells.begin(),
                         format == VerdictFormat::csv ? csv_field : escape_markdown, part);
  return format == VerdictFormat::csv ? fmt::format("{}\n", fmt::join(cells, ","))
                                      : fmt::format("| {} |\n", fmt::join(cells, " | "));
}

/// CSV or Markdown.
std::string grid_of(const Verdicts& verdicts, VerdictFormat format) {
  std::vector<ExtraColumn> header =
      fields_of({.figures = std::vector<double>(verdicts.columns.size())}, verdicts, format);
  std::string text = line_of(header, &ExtraColumn::name, format);
  if (format == VerdictFormat::markdown) {
    std::ranges::fill(header, ExtraColumn{"---"});
    text += line_of(header, &ExtraColumn::name, format);
  }
  for (const NodeVerdict& node : verdicts.nodes) {
    text += line_of(fields_of(node, verdicts, format), &ExtraColumn::text, format);
  }
  return text;
}

std::string json_of(const Verdicts& verdicts, VerdictFormat format) {
  const bool is_array = format == VerdictFormat::json;
  std::string text = is_array ? "[\n" : "";
  for (const NodeVerdict& node : verdicts.nodes) {
    std::string_view before = "{";
    for (const ExtraColumn& field : fields_of(node, verdicts, format)) {
      text.append(std::exchange(before, ", ")).append(json_string(field.name)).append(": ");
      text += field.is_json ? field.text : json_string(field.text);
    }
    text += is_array && &node != &verdicts.nodes.back() ? "},\n" : "}\n";
  }
  return is_array ? std::move(text) + "]\n" : std::move(text);
}

/// A line for each detail.
std::string table_of(const Verdicts& verdicts) {
  if (verdicts.nodes.empty()) {
    return "No node is defective.\n";
  }
  // One long name must not widen every line.
  constexpr std::size_t kWidest = 64;
  std::size_t names = std::string_view("node").size();
  std::size_t categories = std::string_view("category").size();
  for (const NodeVerdict& node : verdicts.nodes) {
    names = std::clamp(node.name.size(), names, kWidest);
    categories = std::clamp(categories_of(node).size(), categories, kWidest);
  }
  std::string table;
  const auto add = [&](std::string_view name, std::string_view verdict, std::string_view category,
                       std::string_view detail) {
    table += printable(fmt::format("{:<{}}  {:<9}  {:<{}}  {}", name, names, verdict, category,
                                   categories, detail));
    table.erase(table.find_last_not_of(' ') + 1);
    table += '\n';
  };
  add("node", "verdict", "category", "details");
  for (const NodeVerdict& node : verdicts.nodes) {
    auto detail = node.details.begin();
    add(node.name, node.is_defective ? "defective" : "pass", categories_of(node),
        detail == node.details.end() ? "" : *detail++);
    for (; detail != node.details.end(); ++detail) {
      add("", "", "", *detail);
    }
  }
  return table;
}

}  // namespace

VerdictFormat verdict_format(const std::string& asked, const std::string& output) {
  const std::string extension = lower_case(std::filesystem::path(output).extension().string());
  if (asked.empty() && (extension == ".html" || extension == ".xlsx")) {
    throw InputError("-o: verdicts cannot be written as " + extension +
                     "; use .md, .csv, .json or .jsonl");
  }
  const std::string name =
      asked.empty() ? extension.substr(extension.empty() ? 0 : 1)
                    : std::get<std::string>(Domain::one_of(kNames).parse("--format", asked));
  const auto* const found = std::ranges::find(kNames, name);
  return found == kNames.end() ? VerdictFormat::table
                               : std::min(static_cast<VerdictFormat>(found - kNames.begin()),
                                          VerdictFormat::markdown);
}

std::string format_verdicts(const Verdicts& verdicts, VerdictFormat format) {
  if (format == VerdictFormat::table) {
    return table_of(verdicts);
  }
  return format == VerdictFormat::json || format == VerdictFormat::jsonl
             ? json_of(verdicts, format)
             : grid_of(verdicts, format);
}

}  // namespace wiretwin::rules
