#include <algorithm>

#include "cli/commands.h"
#include "cli/context.h"

namespace wiretwin::cli {

namespace {

void declare(Arguments& arguments, ScenarioOptions& options) {
  arguments.scenario(options);
  arguments.simulator(options);
}

ExitCode run(const ScenarioOptions& options) {
  Context context(options);
  const std::vector<Row> rows =
      run_plan(context.plan_run(options), context.searching(context.backend(), options.loss_free),
               context.run_options());
  context.write(rows);
  context.write_trace(rows);
  return std::ranges::any_of(rows, &Outcome::has_failed, &Row::outcome) ? ExitCode::disagreed
                                                                        : ExitCode::fine;
}

}  // namespace

Command predict_command() {
  return {{.name = "predict",
           .summary = "Simulate a scenario, or the cells of a results file",
           .example = "--set transport=roce --set payload_bytes=4KiB,1MiB"},
          declare,
          run};
}

}  // namespace wiretwin::cli
