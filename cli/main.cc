#include <array>
#include <iostream>

#include "cli/commands.h"
#include "model/error.h"
#include "model/version.h"

namespace wiretwin::cli {

namespace {

ExitCode run(int argc, char** argv) {
  const std::array commands{
      predict_command(),   measure_command(), compare_command(),
      calibrate_command(), explain_command(), diagnose_command(),
      import_command(),    merge_command(),   doctor_command(),
  };
  return dispatch(commands, std::string(kVersion), argc, argv);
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
