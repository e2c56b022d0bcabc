#include "cli/commands.h"

int main(int argc, char** argv) {
  return wiretwin::cli::run_program(wiretwin::cli::all_commands, argc, argv);
}
