#include "analysis/explain/explain.h"

#include <algorithm>

#include "analysis/explain/wording.h"
#include "cli/commands.h"
#include "cli/context.h"

namespace wiretwin::cli {

namespace {

struct ExplainOptions : RowOptions {
  std::string file;
};

void declare_explain(Arguments& arguments, ExplainOptions& options) {
  arguments.optional_file("FILE", options.file, "YAML, CSV or JSON Lines; - is standard input");
  arguments.settings(options);
  arguments.output(options);
  arguments.simulator(options);
}

ExitCode run_explain(const ExplainOptions& options) {
  Context context(options);
  const std::vector<Explanation> explanations =
      explain(context.plan(options.file), context.backend(), context.run_options());
  const std::vector<Row> rows = rows_of(explanations);
  if (const TableStyle& style = context.style();
      context.format() == Format::table && style.columns.empty()) {
    context.show(preformatted(format_explanations(explanations, style.width), style));
  } else {
    context.write(rows);
  }
  return std::ranges::any_of(rows, &Outcome::has_failed, &Row::outcome) ? ExitCode::disagreed
                                                                        : ExitCode::fine;
}

}  // namespace

Command explain_command() {
  return {{.name = "explain",
           .summary = "Show where the limit is, and which change would lift it",
           .example = "--set software=daqiri --set payload_bytes=64"},
          declare_explain,
          run_explain};
}

}  // namespace wiretwin::cli
