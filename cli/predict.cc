#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "analysis/least.h"
#include "cli/commands.h"
#include "cli/context.h"

namespace wiretwin::cli {

namespace {

struct PredictOptions : ScenarioOptions {
  bool flows = false;
  std::string least;
};

void declare_predict(Arguments& arguments, PredictOptions& options) {
  arguments.scenario(options);
  arguments.simulator(options);
  arguments.flag("--flows", options.flows,
                 "Write a row for each flow of a fabric or a traffic file, not their sum");
  arguments.text("--least", "SETTING", options.least,
                 "Find the least value of that count or size that loses nothing");
}

/// A row that has no flows, or is one already, stays as it is.
std::vector<Row> by_flow(const std::vector<Row>& rows) {
  std::vector<Row> split;
  for (const Row& row : rows) {
    if (row.flows.empty() || row.cell.flow > 0) {
      split.push_back(row);
      continue;
    }
    Count number = 0;
    for (const Outcome& outcome : row.flows) {
      Row flow{.cell = row.cell, .outcome = outcome, .extras = row.extras};
      assign(flow.cell, "flow", ++number);
      flow.outcome.rep = row.outcome.rep;
      split.push_back(std::move(flow));
    }
  }
  return split;
}

void warn_of_ignored_settings(const std::vector<Row>& rows) {
  std::map<std::string_view, std::size_t> counts;
  for (const Row& row : rows) {
    if (const Note* const note = find_note(row, Note::Kind::ignored_settings)) {
      ++counts[note->text];
    }
  }
  for (const auto& [text, count] : counts) {
    warn(count == rows.size() ? std::string(text)
                              : fmt::format("in {} of {} rows, {}", count, rows.size(), text));
  }
}

ExitCode run_predict(const PredictOptions& options) {
  Context context(options);
  if (!options.least.empty() && !options.loss_free.empty()) {
    throw InputError("--least and --loss-free each search for one thing; choose one");
  }
  const std::optional<LeastSearch> least =
      options.least.empty() ? std::nullopt
                            : std::make_optional<LeastSearch>(context.backend(), options.least);
  Plan plan = context.plan_run(options);
  for (Setup& setup : plan.setups) {
    setup.lists_flows = options.flows;
  }
  const std::vector<Row> rows =
      run_plan(plan, least ? *least : context.searching(context.backend(), options.loss_free),
               context.run_options());
  if (options.flows &&
      std::ranges::all_of(rows, [](const Row& row) { return row.flows.empty(); })) {
    warn("--flows changes nothing: only a stream through a fabric, or a traffic file, has flows");
  }
  warn_of_ignored_settings(rows);
  if (options.flows) {
    context.write(by_flow(rows));
  } else {
    context.write(rows);
  }
  context.write_trace(rows);
  return std::ranges::any_of(rows, &Outcome::has_failed, &Row::outcome) ? ExitCode::disagreed
                                                                        : ExitCode::fine;
}

}  // namespace

Command predict_command() {
  return {{.name = "predict",
           .summary = "Simulate a scenario, or the cells of a results file",
           .example = "--set transport=roce --set payload_bytes=4KiB,1MiB"},
          declare_predict,
          run_predict};
}

}  // namespace wiretwin::cli
