// The man page, and the tables that the shells' completion scripts look words up in.
#pragma once

#include <span>

#include "cli/command.h"

namespace wiretwin::packaging {

// Each prints to standard output.
void print_man_page(std::span<const cli::Usage> commands);
void print_bash_tables(std::span<const cli::Usage> commands);
void print_zsh_tables(std::span<const cli::Usage> commands);

}  // namespace wiretwin::packaging
