// The program behind scenario targets, which should not wait for commands that they never run.
#include "cli/commands.h"

int main(int argc, char** argv) {
  namespace cli = wiretwin::cli;
  return cli::run_program(
      [] { return std::vector{cli::predict_command(), cli::compare_command()}; }, argc, argv);
}
