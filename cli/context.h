// What the commands share: the catalog, the overrides, the backend and the output.
#pragma once

#include <span>
#include <string>

#include "analysis/loss_free.h"
#include "cli/command.h"
#include "cli/terminal/terminal.h"
#include "model/rows/row_writer.h"
#include "model/run/backend.h"
#include "model/scenario/catalog.h"
#include "sim/simulator.h"

namespace wiretwin::cli {

class Context {
 public:
  /// Checks the flags and the output's path. Throws InputError.
  explicit Context(const RowOptions& options);

  /// Throws InputError if `-o` names the file too, which would lose it.
  TextFile read(const std::string& path) const;

  /// A scenario or results file; an empty path is the scenario of `--set` alone.
  Plan plan(const std::string& path);
  /// The same, cut to `--shard` and with `--trace` asked of it. Rows note any `software` that the
  /// file or `options` ask for, and that this context's overrides replace.
  Plan plan_run(const ScenarioOptions& options);
  Plan plan_results_only(const std::string& path) { return plan_results_only(read(path)); }
  Plan plan_results_only(const TextFile& file);
  /// The same for results that the model is to judge, so with what a print-out left open inferred.
  Plan plan_to_judge(const std::string& path);

  const Backend& backend() const { return simulator_; }
  /// `trials` itself, or a search over it if `allowed_loss` is given.
  const Backend& searching(const Backend& trials, const std::string& allowed_loss);
  const Output& output() const { return output_; }
  Format format() const { return format_; }
  const RunOptions& run_options() const { return run_options_; }

  void write(std::span<const Row> rows) const;
  /// It has colour and a width only for a terminal. Markdown is a style of `Format::table`.
  const TableStyle& style() const { return style_; }
  /// Writes text that is in `format()`.
  void show(std::string_view text) const;
  /// Writes the rows, and then their summary: to standard error, or with them in Markdown.
  void write_with_summary(std::span<const Row> rows, std::string_view summary) const;

  /// If `plan_run` was asked for one.
  void write_trace(std::span<const Row> rows) const;

  Catalog& catalog() { return catalog_; }
  const Sweep& overrides() const { return overrides_; }

 private:
  Plan plan_with(const std::optional<TextFile>& file, const Sweep& overrides);

  Catalog catalog_;
  std::vector<std::string> assignments_;
  Sweep overrides_;
  Format format_;
  TableStyle style_;
  std::string output_path_;
  Output output_;
  std::optional<Output> trace_;
  sim::Simulator simulator_;
  std::optional<LossFreeSearch> search_;
  RunOptions run_options_;
};

/// The value of `--tolerance`, if it was given.
std::optional<double> tolerance_of(const std::string& flag);

/// Whether writing `output` would replace `input`.
bool is_same_file(const std::string& input, const std::string& output);
/// Throws InputError if it would.
void refuse_to_replace(const std::string& input, const std::string& output);

}  // namespace wiretwin::cli
