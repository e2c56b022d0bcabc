// libFuzzer's entry point; tools/fuzz.sh builds and runs it.
#include <cstddef>
#include <cstdint>

#include "tests/import/parsers.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  wiretwin::testing::run_parsers({data, data + size});
  return 0;
}
