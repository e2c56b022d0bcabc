// Fits the built-in platforms, and writes them and their errors.
//
//   ./bazelw run //scenarios:fit -- [PLATFORM...]
//   fit --check     # writes nothing, and fails if a file is stale
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "model/base/error.h"
#include "model/base/files.h"
#include "tools/fit/error_tables.h"

namespace wiretwin::fitting {
namespace {

std::string text_of(const std::filesystem::path& file) {
  return read_text_file(file, mebibytes(1)).text;
}

/// Returns whether the file already held that.
bool update(const std::filesystem::path& file, const std::string& text, bool only_checks) {
  if (text_of(file) == text) {
    return true;
  }
  if (only_checks) {
    fmt::print(stderr, "{} is stale. Run: ./bazelw run //scenarios:fit\n", file.string());
  } else {
    Output(file).write(text);
  }
  return false;
}

int run(std::vector<std::string_view> platforms) {
  const bool only_checks = std::erase(platforms, "--check") > 0;
  const char* const workspace =
      std::getenv("BUILD_WORKSPACE_DIRECTORY");  // NOLINT(concurrency-mt-unsafe)
  const std::filesystem::path root = workspace != nullptr ? workspace : ".";
  const std::vector<Recipe> all = recipes();
  for (const std::string_view platform : platforms) {
    if (std::ranges::count(all, platform, &Recipe::platform) == 0) {
      throw InputError(fmt::format("{} has no recipe in tools/fit/recipes.cc", platform));
    }
  }
  const std::filesystem::path page = root / "docs/accuracy.md";
  std::vector<PlatformFit> fits;
  bool is_fresh = true;
  for (const Recipe& recipe : all) {
    if (!platforms.empty() && std::ranges::count(platforms, recipe.platform) == 0) {
      continue;
    }
    const PlatformFit& fit = fits.emplace_back(fit_platform(recipe, root / "scenarios/measured"));
    if (!only_checks) {
      fmt::print("== {}\n\n{}", recipe.platform, fit.report);
    }
    is_fresh &= update(root / fmt::format("scenarios/platforms/{}.yaml", recipe.platform), fit.yaml,
                       only_checks);
    is_fresh &= update(page, with_error_table(text_of(page), fit), only_checks);
  }
  if (fits.size() == all.size()) {
    is_fresh &= update(page, with_verdict_table(text_of(page), fits), only_checks);
  }
  return is_fresh || !only_checks ? 0 : 1;
}

}  // namespace
}  // namespace wiretwin::fitting

int main(int argc, char** argv) {
  try {
    return wiretwin::fitting::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    std::fputs("\n", stderr);
    return 2;
  }
}
