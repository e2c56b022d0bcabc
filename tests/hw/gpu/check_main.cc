// Checks the GPU's kernels against the CPU's, and benchmarks them. tools/gpu_check.sh builds it
// without Bazel. Exits 0 if all passed, 1 if not, and 3 if it was skipped.
#include <cstdio>
#include <string_view>

#include "model/base/error.h"
#include "tests/hw/gpu/check.h"

int main(int argc, char** argv) {
  using namespace wiretwin;
  const bool is_small = argc == 2 && std::string_view(argv[1]) == "--small";
  if (argc > 1 && !is_small) {
    std::fputs("The only option is --small: quick sizes, whose rates are not judged.\n", stderr);
    return 2;
  }
  try {
    const std::unique_ptr<hw::Engine> gpu(wiretwin_open_gpu());
    std::puts(gpu->version().c_str());
    int failures = testing::check_results(*gpu, is_small);
    failures += testing::check_rates(*gpu, is_small);
    if (failures > 0) {
      std::printf("failed: %d of the above\n", failures);
      return 1;
    }
    std::puts(is_small ? "passed; no rate was judged" : "passed");
    return 0;
  } catch (const HostError& lack) {
    std::printf("skipped: %s\n", lack.what());
    return 3;
  } catch (const std::exception& error) {
    std::printf("failed: %s\n", error.what());
    return 1;
  }
}
