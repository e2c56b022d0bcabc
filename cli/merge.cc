#include "analysis/campaign/merge.h"

#include "analysis/outliers.h"
#include "cli/commands.h"
#include "cli/context.h"

namespace wiretwin::cli {
namespace {

struct MergeFlags : RowOptions {
  MergeOptions merge;
};

void declare_merge(Arguments& arguments, MergeFlags& options) {
  arguments.file("OLDER", options.merge.older_name, "The campaign so far");
  arguments.file("NEWER", options.merge.newer_name,
                 "A later run of some cells; --set applies only to it");
  arguments.settings(options);
  arguments.output(options);
  arguments.text("--date", "DATE", options.merge.date,
                 "For older figures that have none; by default the one in OLDER's name");
  arguments.text("--changed", "CELLS", options.merge.changed,
                 "Older figures that are stale: all, or such as 'transport=roce,dpdk'");
  arguments.flag("--same-set-up", options.merge.same_set_up,
                 "Take other links and versions for more cells, not for a change");
}

ExitCode run_merge(const MergeFlags& options) {
  Context context(options);
  if (context.format() == Format::table &&
      (is_same_file(options.merge.older_name, options.output) ||
       is_same_file(options.merge.newer_name, options.output))) {
    throw InputError(
        "-o would replace rows with a table, which cannot be read back; add --format csv");
  }
  Context as_recorded{RowOptions{}};
  const Plan older = as_recorded.plan_results_only(options.merge.older_name);
  // All its rows are kept, so `-o` may name it.
  const Plan newer =
      context.plan_results_only(read_text_file(options.merge.newer_name, kResultsSizeLimit));
  const Merged merged = merge(older, newer, options.merge);
  context.write_with_summary(merged.rows, outlier_summary(merged.rows) + merged.summary);
  return ExitCode::fine;
}

}  // namespace

Command merge_command() {
  return {{.name = "merge",
           .summary = "Bring a campaign up to date with a later run of some cells",
           .example = "campaign.csv today.csv -o campaign.csv"},
          declare_merge,
          run_merge};
}

}  // namespace wiretwin::cli
