// Replays the fuzzer's corpus, so that the sanitizers see it too.
#include <filesystem>

#include "tests/import/imports.h"
#include "tests/import/parsers.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

using namespace testing;

TEST_CASE("each input is refused, or gives rows that read back unchanged") {
  int taken = 0;
  for (const auto& entry : std::filesystem::directory_iterator("tests/import/corpus")) {
    const std::string name = entry.path().filename();
    const std::string text = fixture(name);
    CAPTURE(name);
    CHECK_NOTHROW(taken += run_parsers(text));
    CHECK_NOTHROW(run_parsers(text.substr(0, text.size() * 3 / 4)));
  }
  CHECK(taken >= 20);
}

}  // namespace
}  // namespace wiretwin
