// Each command is defined in the file of its name.
#pragma once

#include "cli/command.h"

namespace wiretwin::cli {

Command predict_command();
Command measure_command();
Command compare_command();
Command calibrate_command();
Command explain_command();
Command diagnose_command();
Command import_command();
Command merge_command();
Command report_command();
Command doctor_command();
Command list_command();

/// In the order that the help lists them.
std::vector<Command> all_commands();

}  // namespace wiretwin::cli
