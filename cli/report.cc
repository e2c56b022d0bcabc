#include "analysis/report/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "analysis/campaign/matching.h"
#include "cli/commands.h"
#include "cli/context.h"
#include "model/base/text.h"

namespace wiretwin::cli {
namespace {

/// Simulating more cells than this takes long enough to be worth a word.
constexpr std::size_t kManyCells = 2000;

struct ReportFlags : RowOptions {
  std::vector<std::string> files;
  std::string title;
  std::string tolerance;
  bool no_predict = false;
};

void declare_report(Arguments& arguments, ReportFlags& options) {
  arguments.files("FILE", options.files,
                  "Measured, predicted or compared rows, or another tool's output");
  arguments.text("-o,--output", "OUT", options.output,
                 "The page: .html, or .md with its figures beside it. Required");
  arguments.text("--title", "TEXT", options.title, "The page's title");
  arguments.settings(options);
  arguments.tolerance(options.tolerance);
  arguments.flag("--no-predict", options.no_predict,
                 "Simulate nothing; show only the predictions that the files hold");
  arguments.simulator(options);
}

RunOptions with_a_word_on_many(RunOptions options) {
  options.on_progress = [show = options.on_progress](std::size_t done, std::size_t total) {
    if (done == 1 && total > kManyCells) {
      warn(fmt::format("simulating {} cells; --no-predict leaves that out", total));
    }
    show(done, total);
  };
  return options;
}

/// Writes nothing unless every file can be written.
void save(const Report& report, const ReportFlags& options, const Output& page) {
  std::vector<Output> figures;
  for (const TextFile& figure : report.figures) {
    const std::string path = std::filesystem::path(options.output).replace_filename(figure.name);
    for (const std::string& input : options.files) {
      if (is_same_file(input, path)) {
        throw InputError({input}, "a figure would replace this file; give -o another name");
      }
    }
    figures.emplace_back(path);
  }
  for (std::size_t i = 0; i < figures.size(); ++i) {
    figures[i].write(report.figures[i].text);
  }
  page.write(report.page);
}

ExitCode run_report(const ReportFlags& options) {
  const ReportOptions report_options{.output = options.output,
                                     .title = options.title,
                                     .assignments = options.assignments,
                                     .tolerance_pct = tolerance_of(options.tolerance),
                                     .exact = options.exact,
                                     .no_predict = options.no_predict};
  page_format_of(options.output);
  for (const Axis& axis : read_overrides(options.assignments)) {
    if (axis.values.size() > 1) {
      throw InputError(
          fmt::format("--set {}: a list would count each row several times; give one value",
                      axis.variable->name));
    }
  }
  Context context(options);
  std::vector<ReportInput> inputs;
  for (const std::string& path : options.files) {
    if (std::ranges::any_of(
            inputs, [&](const ReportInput& input) { return is_same_file(input.path, path); })) {
      throw InputError({path}, "named twice, so its rows would count as repeats");
    }
    inputs.push_back(
        {path, options.no_predict ? context.plan_results_only(path) : context.plan_to_judge(path)});
    if (!options.assignments.empty() &&
        std::ranges::any_of(inputs.back().plan.rows, is_prediction, &Row::outcome)) {
      warn(printable(path) + ": --set changes the settings of its predictions, not their figures");
    }
  }
  const Report report = make_report(std::move(inputs), report_options, context.backend(),
                                    with_a_word_on_many(context.run_options()));
  save(report, options, context.output());
  tell(fmt::format("Wrote {}{}\n", printable(options.output),
                   report.figures.empty()
                       ? ""
                       : fmt::format(", and beside it figures: {}", report.figures.size())));
  return ExitCode::fine;
}

}  // namespace

Command report_command() {
  return {{.name = "report",
           .summary = "Write a page to publish, as HTML or Markdown",
           .example = "measured.csv -o report.html --title 'Our Spark'"},
          declare_report,
          run_report};
}

}  // namespace wiretwin::cli
