#include "cli/context.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "analysis/diagnose/set_up/inference.h"
#include "analysis/import/import.h"
#include "cli/terminal/progress_bar.h"
#include "hw/host/this_machine.h"
#include "model/base/text.h"
#include "model/quoting/escape.h"
#include "model/rows/table_columns.h"
#include "model/rows/trace_file.h"
#include "scenarios/built_in.h"

namespace wiretwin::cli {
namespace {

/// One of `kOutputFormats`: as asked, or else by the output's extension.
std::string format_name(const RowOptions& options) {
  const std::string extension =
      lower_case(std::filesystem::path(options.output).extension().string());
  constexpr auto kUnwritten = std::to_array<std::string_view>(
      {".xlsx", ".xls", ".ods", ".parquet", ".pdf", ".gz", ".zip", ".xz", ".zst", ".bz2"});
  if (std::ranges::count(kUnwritten, extension) > 0) {
    throw InputError(
        fmt::format("-o: wiretwin does not write {} files. Write .csv, which any spreadsheet "
                    "opens, or .jsonl or .md",
                    extension));
  }
  if (!options.format.empty()) {
    return options.format == "md"
               ? "markdown"
               : std::get<std::string>(
                     Domain::one_of(kOutputFormats).parse("--format", options.format));
  }
  if (extension == ".csv" || extension == ".jsonl" || extension == ".json") {
    return extension == ".csv" ? "csv" : "jsonl";
  }
  return extension == ".md" || extension == ".markdown" ? "markdown" : "table";
}

Format format_of(const RowOptions& options) {
  const auto* const found = std::ranges::find(kFormatNames, format_name(options));
  return found == kFormatNames.end() ? Format::table
                                     : static_cast<Format>(found - kFormatNames.begin());
}

TableStyle style_of(const RowOptions& options) {
  TableStyle style;
  if (format_of(options) != Format::table) {
    if (!options.columns.empty()) {
      warn("--columns is for tables; CSV and JSON Lines keep every column");
    }
    return style;
  }
  for (const std::string_view name : words_of(options.columns, ",")) {
    style.columns.emplace_back(name);
  }
  if (format_name(options) == "markdown") {
    style.escape_markdown = escape_markdown;
  } else if (options.output.empty() || options.output == "-") {
    style.palette = {wants_colour()};
    style.width = width_of(stdout);
  }
  return style;
}

Plan with_warnings_shown(Plan plan) {
  std::ranges::for_each(plan.warnings, warn);
  return plan;
}

}  // namespace

Context::Context(const RowOptions& options)
    : catalog_(built_in_descriptions()),
      assignments_(options.assignments),
      overrides_(read_overrides(assignments_)),
      format_(format_of(options)),
      style_(style_of(options)),
      output_path_(options.output),
      output_(options.output),
      simulator_(options.exact ? sim::Fidelity::exact : sim::Fidelity::fast),
      run_options_{
          .threads = options.threads > 0 ? options.threads : std::thread::hardware_concurrency(),
          .on_progress = ProgressBar(),
          .on_slow_cell = ProgressBar()} {
  hw::add_this_machine(catalog_);
}

const Backend& Context::searching(const Backend& trials, const std::string& allowed_loss) {
  if (allowed_loss.empty()) {
    return trials;  // NOLINT(bugprone-return-const-ref-from-parameter): it outlives the context
  }
  return search_.emplace(
      trials,
      std::get<double>(Domain::real(0, 100, Unit::percent).parse("--max-loss", allowed_loss)));
}

TextFile Context::read(const std::string& path) const {
  refuse_to_replace(path, output_path_);
  return read_text_file(path, kResultsSizeLimit);
}

Plan Context::plan_with(const std::optional<TextFile>& file, const Sweep& overrides) {
  return file ? plan_any_file(*file, overrides, catalog_) : plan_scenario({}, overrides, catalog_);
}

Plan Context::plan(const std::string& path) {
  return with_warnings_shown(
      plan_with(path.empty() ? std::nullopt : std::optional(read(path)), overrides_));
}

Plan Context::plan_run(const ScenarioOptions& options) {
  const auto file = options.file.empty() ? std::nullopt : std::optional(read(options.file));
  Plan run = with_warnings_shown(plan_with(file, overrides_));
  if (options.assignments != assignments_) {
    try {
      note_replaced_software(run, plan_with(file, read_overrides(options.assignments)));
    } catch (const InputError& error) {
      warn(fmt::format("these cells run with other settings than they ask for ({})", error.what()));
    }
  }
  for (const std::string& name : style_.columns) {
    column_of(run.rows, name);  // A wrong name should not wait for a long run.
  }
  if (!options.shard.empty()) {
    run = shard_of(run, options.shard);
  }
  if (!options.trace.empty()) {
    if (options.trace == (options.output.empty() ? "-" : options.output)) {
      throw InputError("--trace: the rows go there too; name another file");
    }
    ask_for_timelines(run);
    trace_.emplace(options.trace);
  }
  return run;
}

void Context::show(std::string_view text) const {
  if (format_ == Format::table && output_path_.ends_with(".html")) {
    warn("that file gets a plain table; `wiretwin report` makes a page from rows");
  }
  output_.write(text);
}

void Context::write(std::span<const Row> rows) const {
  show(format_ == Format::table ? format_styled_table(rows, style_) : format_rows(rows, format_));
}

void Context::write_with_summary(std::span<const Row> rows, std::string_view summary) const {
  if (style_.is_markdown()) {
    show(format_styled_table(rows, style_) + preformatted(summary, style_));
  } else {
    write(rows);
  }
  if (!style_.is_markdown() || !output_path_.empty()) {
    tell(fmt::format("\n{}", summary));
  }
}

void Context::write_trace(std::span<const Row> rows) const {
  if (trace_) {
    trace_->write(format_trace(rows));
  }
}

Plan Context::plan_results_only(const TextFile& file) {
  return with_warnings_shown(plan_any_results(file, overrides_, catalog_));
}

Plan Context::plan_to_judge(const std::string& path) {
  return with_warnings_shown(with_inferred_set_ups(
      plan_any_results(read(path), overrides_, catalog_), catalog_, simulator_));
}

std::optional<double> tolerance_of(const std::string& flag) {
  if (flag.empty()) {
    return std::nullopt;
  }
  return std::get<double>(Domain::real(0, 1e6, Unit::percent).parse("--tolerance", flag));
}

bool is_same_file(const std::string& input, const std::string& output) {
  std::error_code missing;
  return std::filesystem::equivalent(input, output, missing);
}

void refuse_to_replace(const std::string& input, const std::string& output) {
  if (is_same_file(input, output)) {
    throw InputError({input}, "-o names this file too, so it would be lost; write another");
  }
}

}  // namespace wiretwin::cli
