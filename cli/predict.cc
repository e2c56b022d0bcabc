#include <algorithm>

#include "cli/commands.h"
#include "cli/context.h"

namespace wiretwin::cli {

ExitCode predict(const PredictOptions& options) {
  Context context(options);
  const std::vector<Row> rows =
      run_plan(context.plan(options.file), context.searching(context.backend(), options.loss_free),
               context.run_options());
  context.write(rows);
  return std::ranges::any_of(rows, &Outcome::has_failed, &Row::outcome) ? ExitCode::disagreed
                                                                        : ExitCode::fine;
}

}  // namespace wiretwin::cli
