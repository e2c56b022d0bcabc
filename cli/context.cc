#include "cli/context.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "analysis/diagnose/set_up/inference.h"
#include "analysis/import/import.h"
#include "cli/terminal/colour.h"
#include "cli/terminal/progress_bar.h"
#include "hw/host/this_machine.h"
#include "model/base/text.h"
#include "model/rows/trace_file.h"
#include "scenarios/built_in.h"

namespace wiretwin::cli {
namespace {

/// As asked, or else by the output's extension.
Format format_of(const RowOptions& options) {
  if (!options.format.empty()) {
    constexpr Domain kDomain = Domain::one_of(kFormatNames);
    return field_detail::from_value<Format>(kDomain.parse("--format", options.format), kDomain);
  }
  const std::string extension =
      lower_case(std::filesystem::path(options.output).extension().string());
  if (extension == ".csv") {
    return Format::csv;
  }
  return extension == ".jsonl" || extension == ".json" ? Format::jsonl : Format::table;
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
  if (is_same_file(path, output_path_)) {
    throw InputError({path}, "-o names this file too, so it would be lost; write another");
  }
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

Palette Context::palette() const {
  return {(output_path_.empty() || output_path_ == "-") && wants_colour()};
}

void Context::write(std::span<const Row> rows) const {
  show(format_ == Format::table ? format_painted_table(rows, palette())
                                : format_rows(rows, format_));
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

void warn(std::string_view warning) { fmt::print(stderr, "wiretwin: warning: {}\n", warning); }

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

}  // namespace wiretwin::cli
