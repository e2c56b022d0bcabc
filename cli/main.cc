#include <iostream>

#include "cli/commands.h"
#include "model/error.h"
#include "model/version.h"

namespace wiretwin::cli {

namespace {

int fail(const std::exception& error, ExitCode code) {
  std::cerr << "wiretwin: " << error.what() << '\n';
  return static_cast<int>(code);
}

}  // namespace
}  // namespace wiretwin::cli

int main(int argc, char** argv) {
  namespace cli = wiretwin::cli;
  try {
    return static_cast<int>(
        cli::dispatch(cli::all_commands(), std::string(wiretwin::kVersion), argc, argv));
  } catch (const wiretwin::InputError& error) {
    return cli::fail(error, cli::ExitCode::bad_input);
  } catch (const std::exception& error) {
    return cli::fail(error, cli::ExitCode::host_lacks);
  }
}
