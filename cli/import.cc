#include "analysis/import/import.h"

#include <algorithm>

#include "cli/commands.h"
#include "cli/context.h"

namespace wiretwin::cli {

namespace {

struct ImportOptions : RowOptions {
  std::vector<std::string> files;
};

void declare_import(Arguments& arguments, ImportOptions& options) {
  arguments.files(
      "FILE", options.files,
      "From perftest, iperf, nccl-tests, testpmd or DAQIRI, or an LLM's config.json; - is standard "
      "input");
  arguments.settings(options);
  arguments.output(options);
}

ExitCode run_import(const ImportOptions& options) {
  Context context(options);
  std::vector<TextFile> files;
  files.reserve(options.files.size());
  for (const std::string& path : options.files) {
    files.push_back(context.read(path));
  }
  const Imported imported = import_files(files, context.overrides(), context.catalog());
  std::ranges::for_each(imported.warnings, warn);
  if (imported.scenario && context.format() == Format::table && !context.style().is_markdown() &&
      options.columns.empty()) {
    context.output().write(*imported.scenario);
  } else {
    context.write(imported.rows);
  }
  return std::ranges::any_of(imported.rows, &Outcome::has_failed, &Row::outcome)
             ? ExitCode::disagreed
             : ExitCode::fine;
}

}  // namespace

Command import_command() {
  return {{.name = "import",
           .summary = "Turn other tools' output into rows",
           .example = "ib_write_bw.txt --set link_gbps=100 -o measured.csv"},
          declare_import,
          run_import};
}

}  // namespace wiretwin::cli
