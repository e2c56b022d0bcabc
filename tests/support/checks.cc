#include "tests/support/checks.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "model/base/error.h"

namespace wiretwin::testing {

bool is_quick_run() {
  return std::getenv("WIRETWIN_QUICK_TESTS") != nullptr;  // NOLINT(concurrency-mt-unsafe)
}

std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string scratch_file(const std::string& name, const std::string& text) {
  const char* const folder = std::getenv("TEST_TMPDIR");  // NOLINT(concurrency-mt-unsafe)
  const auto path = (folder != nullptr ? folder : std::filesystem::temp_directory_path()) / name;
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << text;
  return path.string();
}

}  // namespace wiretwin::testing
