#include "cli/commands.h"

namespace wiretwin::cli {

std::vector<Command> all_commands() {
  return {
      predict_command(), measure_command(),  compare_command(), calibrate_command(),
      explain_command(), diagnose_command(), import_command(),  merge_command(),
      report_command(),  doctor_command(),   list_command(),
  };
}

}  // namespace wiretwin::cli
