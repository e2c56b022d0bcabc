#include "cli/command.h"

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "cli/terminal/terminal.h"
#include "model/base/error.h"
#include "model/base/text.h"
#include "model/base/version.h"

namespace wiretwin::cli {
namespace {

/// `bazel run` starts a program among its own files, but the user's paths mean the user's
/// directory.
void return_to_users_directory() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread exists yet
  if (const char* const directory = std::getenv("BUILD_WORKING_DIRECTORY")) {
    std::filesystem::current_path(directory);
  }
}

std::string example_of(const Command& command) {
  return "Example: wiretwin " + command.text.name + " " + command.text.example;
}

Argument argument_of(const CLI::Option& option) {
  Argument argument{.help = option.get_description(),
                    .is_required = option.get_required(),
                    .takes_many = option.get_items_expected_max() > 1};
  if (option.get_positional()) {
    argument.names = {option.get_name(/*positional=*/true)};
  }
  for (const std::string& name : option.get_snames()) {
    argument.names.push_back("-" + name);
  }
  for (const std::string& name : option.get_lnames()) {
    argument.names.push_back("--" + name);
  }
  if (option.get_items_expected_max() > 0) {
    // The parser appends what its checks allow.
    const std::string kind = option.get_type_name();
    argument.kind = kind.substr(0, kind.find(':'));
  }
  return argument;
}

/// Throws InputError with the nearest name.
void require_command(std::span<const Command> commands, std::string_view word) {
  std::vector<std::string_view> names{"help"};
  for (const Command& command : commands) {
    names.emplace_back(command.text.name);
  }
  if (std::ranges::count(names, word) == 0) {
    throw InputError("expected a command first, and " + in_quotes(word) + " is none; " +
                     suggestion(word, names));
  }
}

/// In reverse, as the parser takes them. `help predict` is `predict --help`.
std::vector<std::string> words_to_parse(std::span<const Command> commands, std::span<char*> typed) {
  std::vector<std::string> words(typed.begin(), typed.end());
  if (!words.empty() && words.front() == "help") {
    words.resize(std::min<std::size_t>(words.size(), 2));
    std::erase(words, "help");
    words.emplace_back("--help");
  }
  if (!words.empty() && !words.front().starts_with('-')) {
    require_command(commands, words.front());
  }
  return {words.rbegin(), words.rend()};
}

/// For a flag that the command lacks, or a setting without its `--set`.
std::string advice_on_extras(const CLI::App& command) {
  std::vector<std::string> flags;
  for (const CLI::Option* const option : command.get_options()) {
    flags.push_back(option->get_name());
  }
  for (const std::string& word : command.remaining()) {
    const std::string flag = word.substr(0, word.find('='));
    if (const auto near = nearest_name(flag, {flags.begin(), flags.end()});
        near && word.starts_with("--")) {
      return "wiretwin: did you mean " + std::string(*near) + "?\n";
    }
    if (flag != word) {
      return "wiretwin: each setting follows its own --set\n";
    }
    if (!word.starts_with('-') && command.get_name() == "diagnose") {
      return "wiretwin: it reads one file; `cat` joins print-outs of one machine into one\n";
    }
  }
  return {};
}

ExitCode dispatch(std::span<const Command> commands, int argc, char** argv) {
  CLI::App app("Predicts and measures throughput from NIC to GPU, and compares the two.",
               "wiretwin");
  app.option_defaults()->take_last();
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", "wiretwin " + std::string(kVersion));
  app.footer("`wiretwin help COMMAND` lists a command's flags.\n" + example_of(commands.front()));
  for (const Command& command : commands) {
    CLI::App& parser = *app.add_subcommand(command.text.name, command.text.summary);
    Arguments arguments(parser);
    command.declare(arguments);
    parser.footer(example_of(command));
  }
  try {
    app.parse(words_to_parse(commands, std::span(argv, static_cast<std::size_t>(argc)).subspan(1)));
  } catch (const CLI::ParseError& error) {
    const bool is_extra = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr;
    if (is_extra && app.get_subcommands().empty()) {
      tell("wiretwin: expected a command first\n\n" + app.help());
      return ExitCode::bad_input;
    }
    std::ostringstream text;
    const bool was_asked_for = app.exit(error, text, text) == 0;
    tell(text.str() + (is_extra ? advice_on_extras(*app.get_subcommands().front()) : ""),
         was_asked_for ? stdout : stderr);
    return was_asked_for ? ExitCode::fine : ExitCode::bad_input;
  }
  return_to_users_directory();
  for (const Command& command : commands) {
    if (app.got_subcommand(command.text.name)) {
      return command.run();
    }
  }
  tell(app.help());
  return ExitCode::bad_input;
}

}  // namespace

void Arguments::file(const std::string& name, std::string& path, const std::string& help) {
  optional_file(name, path, help);
  command_.get_option(name)->required();
}

void Arguments::optional_file(const std::string& name, std::string& path, const std::string& help) {
  command_.add_option(name, path, help)->multi_option_policy(CLI::MultiOptionPolicy::Throw);
}

void Arguments::files(const std::string& name, std::vector<std::string>& paths,
                      const std::string& help) {
  command_.add_option(name, paths, help)->take_all()->required();
}

void Arguments::text(const std::string& name, const std::string& kind, std::string& value,
                     const std::string& help) {
  command_.add_option(name, value, help)->type_name(kind);
}

void Arguments::flag(const std::string& name, bool& value, const std::string& help) {
  command_.add_flag(name, value, help);
}

void Arguments::settings(RowOptions& options) {
  command_
      .add_option_function<std::string>(
          "--set", [&](const std::string& text) { options.assignments.push_back(text); },
          "Override a setting; a,b,c or 8..1M sweeps it. Repeatable")
      ->type_name("NAME=VALUE")
      ->trigger_on_parse();
}

void Arguments::output(RowOptions& options) {
  text("--format", "FORMAT", options.format,
       "table, csv, jsonl or markdown; by default, as -o's extension");
  text("--columns", "A,B", options.columns, "The table's columns, in place of the usual ones");
  text("-o,--output", "FILE", options.output, "Write the rows here");
}

void Arguments::simulator(RowOptions& options) {
  flag("--exact", options.exact, "Time every packet for the whole duration");
  command_
      .add_option("-j,--threads,--jobs", options.threads,
                  "Cells to simulate at once; all cores by default")
      ->check(CLI::Range(1, 1024))
      ->type_name("N");
}

void Arguments::tolerance(std::string& percent) {
  text("--tolerance", "PERCENT", percent,
       "The error that is still ok, in place of each prediction's interval");
}

void Arguments::scenario(ScenarioOptions& options) {
  optional_file("FILE", options.file, "YAML, CSV or JSON Lines; - is standard input");
  settings(options);
  output(options);
  command_.add_flag_callback(
      "--loss-free", [&] { options.loss_free = "0"; }, "Search for the highest rate without loss");
  text("--max-loss", "PERCENT", options.loss_free, "The same, allowing this much loss");
  text("--trace", "FILE", options.trace, "Write a timeline that Perfetto opens");
  text("--shard", "I/N", options.shard, "Run only the Ith of N parts of the cells, from 1");
}

std::vector<Usage> usage_of(std::span<const Command> commands) {
  std::vector<Usage> usages;
  for (const Command& command : commands) {
    CLI::App parser;
    parser.set_help_flag();
    Arguments arguments(parser);
    command.declare(arguments);
    Usage& usage = usages.emplace_back(Usage{command.text});
    for (const CLI::Option* const option : parser.get_options()) {
      (option->get_positional() ? usage.files : usage.flags).push_back(argument_of(*option));
    }
  }
  return usages;
}

int run_program(std::vector<Command> (*commands)(), int argc, char** argv) {
  const auto fail = [](const std::exception& error, ExitCode code) {
    tell("wiretwin: " + std::string(error.what()) + "\n");
    return static_cast<int>(code);
  };
  try {
    return static_cast<int>(dispatch(commands(), argc, argv));
  } catch (const InputError& error) {
    return fail(error, ExitCode::bad_input);
  } catch (const std::exception& error) {
    return fail(error, ExitCode::host_lacks);
  }
}

}  // namespace wiretwin::cli
