// Prints the help file that its argument names.
#include "packaging/help_files.h"

#include <cstdio>
#include <stdexcept>

#include "cli/commands.h"

int main(int argc, char** argv) {
  using namespace wiretwin;
  try {
    const std::string_view which = argc == 2 ? argv[1] : "";
    const std::vector<cli::Usage> commands = cli::usage_of(cli::all_commands());
    if (which == "man") {
      packaging::print_man_page(commands);
    } else if (which == "bash") {
      packaging::print_bash_tables(commands);
    } else if (which == "zsh") {
      packaging::print_zsh_tables(commands);
    } else {
      throw std::invalid_argument("Usage: help_files man|bash|zsh\n");
    }
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
