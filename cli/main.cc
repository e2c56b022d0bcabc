#include <CLI/CLI.hpp>
#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "cli/commands.h"
#include "model/error.h"
#include "model/version.h"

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
}

void add_simulator_options(CLI::App& command, RowOptions& options) {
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

CLI::Option* add_file(CLI::App& command, const std::string& name, std::string& path,
                      const std::string& help) {
  return command.add_option(name, path, help)->multi_option_policy(CLI::MultiOptionPolicy::Throw);
}

void add_scenario_options(CLI::App& command, PredictOptions& options) {
  add_file(command, "FILE", options.file, "YAML, CSV or JSON Lines; - is standard input");
  add_row_options(command, options);
  command.add_flag_callback(
      "--loss-free", [&] { options.loss_free = "0"; }, "Search for the highest rate without loss");
  command.add_option("--max-loss", options.loss_free, "The same, allowing this much loss")
      ->type_name("PERCENT");
}

CLI::App& add_predict(CLI::App& app, PredictOptions& options) {
  CLI::App& command =
      *app.add_subcommand("predict", "Simulate a scenario, or the cells of a results file");
  add_scenario_options(command, options);
  add_simulator_options(command, options);
  return *command.footer(
      "Example: wiretwin predict --set transport=roce --set payload_bytes=4KiB,1MiB");
}

CLI::App& add_measure(CLI::App& app, MeasureOptions& options) {
  CLI::App& command = *app.add_subcommand("measure", "Run the same cells with real traffic");
  add_scenario_options(command, options);
  command
      .add_option("--endpoints", options.endpoints,
                  "This machine's devices; loopback or memif without it")
      ->type_name("FILE");
  command
      .add_option("--warm-up", options.warm_up,
                  "Untimed traffic first; a tenth of the duration by default, from 0.1 to 1")
      ->type_name("SECONDS");
  command
      .add_option("--timeout", options.timeout,
                  "For each cell; its own length and 30 more by default")
      ->type_name("SECONDS");
  command.add_flag("--check-payload", options.check_payload, "Write and verify every byte");
  command.add_flag("--resume", options.resume,
                   "Keep what -o's file has measured, and run the rest");
  return *command.footer("Example: wiretwin measure --set transport=tcp,udp --set duration_s=2");
}

CLI::App& add_compare(CLI::App& app, CompareOptions& options) {
  CLI::App& command = *app.add_subcommand("compare", "Give a verdict on each measured cell");
  add_file(command, "MEASURED", options.measured, "CSV or JSON Lines")->required();
  add_file(command, "PREDICTED", options.predicted, "Simulated now if left out");
  add_row_options(command, options);
  add_simulator_options(command, options);
  command
      .add_option("--tolerance", options.tolerance,
                  "The error that is still ok, unless a cell's spread is wider; 5 by default")
      ->type_name("PERCENT");
  command.add_flag("--exit-zero", options.exit_zero, "Exit 0 whatever the verdicts");
  return *command.footer("Example: wiretwin compare measured.csv --tolerance 10");
}

ExitCode run(int argc, char** argv) {
  CLI::App app("Predicts and measures throughput from NIC to GPU, and compares the two.",
               "wiretwin");
  app.option_defaults()->take_last();
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", "wiretwin " + std::string(kVersion));
  PredictOptions predict_options;
  MeasureOptions measure_options;
  CompareOptions compare_options;
  const CLI::App& predict_command = add_predict(app, predict_options);
  const CLI::App& measure_command = add_measure(app, measure_options);
  const CLI::App& compare_command = add_compare(app, compare_options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::fine : ExitCode::bad_input;
  }
  return_to_users_directory();
  if (predict_command.parsed()) {
    return predict(predict_options);
  }
  if (measure_command.parsed()) {
    return measure(measure_options);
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
