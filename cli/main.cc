#include <CLI/CLI.hpp>
#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "cli/commands.h"
#include "model/error.h"

namespace wiretwin::cli {
namespace {

void add_row_options(CLI::App& command, RowOptions& options) {
  command
      .add_option_function<std::string>(
          "--set", [&](const std::string& text) { options.assignments.push_back(text); },
          "Override a setting; a,b,c sweeps it. Repeatable")
      ->type_name("NAME=VALUE")
      ->trigger_on_parse();
  command
      .add_option("--format", options.format, "table, csv or jsonl; by default, as -o's extension")
      ->type_name("FORMAT");
  command.add_option("-o,--output", options.output, "Write the rows here")->type_name("FILE");
  command.add_flag("--exact", options.exact, "Time every packet for the whole duration");
  command
      .add_option("-j,--threads,--jobs", options.threads,
                  "Cells to simulate at once; all cores by default")
      ->check(CLI::Range(1, 1024))
      ->type_name("N");
}

/// `bazel run` starts a program among its own files, but the user's paths mean the user's
/// directory.
void return_to_users_directory() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread exists yet
  if (const char* const directory = std::getenv("BUILD_WORKING_DIRECTORY")) {
    std::filesystem::current_path(directory);
  }
}

ExitCode run(int argc, char** argv) {
  CLI::App app("Predicts throughput from NIC to GPU, and checks measurements against it.",
               "wiretwin");
  app.option_defaults()->take_last();
  app.require_subcommand(0, 1);

  PredictOptions predict_options;
  CLI::App& predict_command =
      *app.add_subcommand("predict", "Simulate a scenario, or the cells of a results file");
  predict_command
      .add_option("FILE", predict_options.file, "YAML, CSV or JSON Lines; - is standard input")
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  add_row_options(predict_command, predict_options);
  predict_command.footer(
      "Example: wiretwin predict --set transport=roce --set payload_bytes=4KiB,1MiB");

  CompareOptions compare_options;
  CLI::App& compare_command =
      *app.add_subcommand("compare", "Give a verdict on each measured cell");
  compare_command.add_option("MEASURED", compare_options.measured, "CSV or JSON Lines")
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw)
      ->required();
  compare_command.add_option("PREDICTED", compare_options.predicted, "Simulated now if left out")
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  add_row_options(compare_command, compare_options);
  compare_command
      .add_option("--tolerance", compare_options.tolerance,
                  "The error that is still ok, unless a cell's spread is wider; 5 by default")
      ->type_name("PERCENT");
  compare_command.add_flag("--exit-zero", compare_options.exit_zero,
                           "Exit 0 whatever the verdicts");
  compare_command.footer("Example: wiretwin compare measured.csv --tolerance 10");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::fine : ExitCode::bad_input;
  }
  return_to_users_directory();
  if (predict_command.parsed()) {
    return predict(predict_options);
  }
  if (compare_command.parsed()) {
    return compare(compare_options);
  }
  std::cerr << app.help();
  return ExitCode::bad_input;
}

int fail(const std::exception& error, ExitCode code) {
  std::cerr << "wiretwin: " << error.what() << '\n';
  return static_cast<int>(code);
}

}  // namespace
}  // namespace wiretwin::cli

int main(int argc, char** argv) {
  namespace cli = wiretwin::cli;
  try {
    return static_cast<int>(cli::run(argc, argv));
  } catch (const wiretwin::InputError& error) {
    return cli::fail(error, cli::ExitCode::bad_input);
  } catch (const std::exception& error) {
    return cli::fail(error, cli::ExitCode::host_lacks);
  }
}
