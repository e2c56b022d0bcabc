// How a command describes itself and its arguments. Only `command.cc` sees the parser.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace CLI {
class App;
}  // namespace CLI

namespace wiretwin::cli {

enum class ExitCode { fine = 0, disagreed = 1, bad_input = 2, host_lacks = 3, timed_out = 124 };

inline constexpr auto kOutputFormats =
    std::to_array<std::string_view>({"table", "csv", "jsonl", "markdown"});

/// For every command that writes rows. Empty text is a flag left out.
struct RowOptions {
  std::vector<std::string> assignments;
  std::string format;
  std::string output;
  std::string columns;
  bool exact = false;
  unsigned threads = 0;  ///< 0 is one for each core.
};

/// For the commands that run a scenario's cells.
struct ScenarioOptions : RowOptions {
  std::string file;
  std::string loss_free;  ///< The loss allowed, in percent.
  std::string trace;
  std::string shard;
};

/// Binds one command's arguments to the members of its options.
class Arguments {
 public:
  explicit Arguments(CLI::App& command) : command_(command) {}

  void file(const std::string& name, std::string& path, const std::string& help);
  void optional_file(const std::string& name, std::string& path, const std::string& help);
  /// One or more.
  void files(const std::string& name, std::vector<std::string>& paths, const std::string& help);
  /// `kind` stands for the value in the help, such as `FILE`.
  void text(const std::string& name, const std::string& kind, std::string& value,
            const std::string& help);
  void flag(const std::string& name, bool& value, const std::string& help);

  void settings(RowOptions& options);       ///< `--set`.
  void output(RowOptions& options);         ///< `--format`, `--columns` and `-o`.
  void simulator(RowOptions& options);      ///< `--exact` and `--threads`.
  void tolerance(std::string& percent);     ///< `--tolerance`.
  void scenario(ScenarioOptions& options);  ///< The file, `settings`, `output` and the rest.

 private:
  CLI::App& command_;
};

struct CommandText {
  std::string name;
  std::string summary;
  std::string example;  ///< The arguments after the command's name.
};

struct Command {
  template <class Options>
  Command(CommandText words, void (*declare_options)(Arguments&, Options&),
          ExitCode (*run_with)(const Options&))
      : text(std::move(words)) {
    const auto options = std::make_shared<Options>();
    declare = [=](Arguments& arguments) { declare_options(arguments, *options); };
    run = [=] { return run_with(*options); };
  }

  CommandText text;
  std::function<void(Arguments&)> declare;
  std::function<ExitCode()> run;
};

struct Argument {
  std::vector<std::string> names;  ///< `-o` and `--output`, or `FILE`.
  std::string kind;                ///< What stands for a flag's value; empty if it takes none.
  std::string help;
  bool is_required = false;
  bool takes_many = false;
};

/// What a command's `--help` says, for the man page and the shells' completion.
struct Usage {
  CommandText text;
  std::vector<Argument> files;
  std::vector<Argument> flags;
};

std::vector<Usage> usage_of(std::span<const Command> commands);

/// Runs the command that the command line names, reports any error, and returns the exit code.
int run_program(std::vector<Command> (*commands)(), int argc, char** argv);

}  // namespace wiretwin::cli
