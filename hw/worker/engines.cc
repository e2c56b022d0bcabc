#include "hw/worker/engines.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>

#include "hw/compute/cpu.h"
#include "model/base/error.h"

namespace wiretwin::hw {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPlugin = "libwiretwin-gpu.so";

/// Beside this program once installed, and in its own folder of Bazel's output before that.
fs::path find_plugin() {
  const fs::path here = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& folder : {here, here.parent_path() / "gpu"}) {
    if (fs::exists(folder / kPlugin)) {
      return folder / kPlugin;
    }
  }
  throw HostError(
      fmt::format("{} is not beside wiretwin. Install the CUDA Toolkit, 12.9 or later, then run "
                  "./bazelw build //:wiretwin",
                  kPlugin));
}

std::unique_ptr<Engine> open_gpu() {
  // It stays loaded, because what it allocates may outlive the engine.
  void* const plugin = dlopen(find_plugin().c_str(), RTLD_NOW);
  void* const entry = plugin == nullptr ? nullptr : dlsym(plugin, "wiretwin_open_gpu");
  if (entry == nullptr) {
    throw HostError(
        fmt::format("its plugin does not load ({}). Install CUDA's runtime, cuBLAS and cuFFT",
                    dlerror()));  // NOLINT(concurrency-mt-unsafe): glibc keeps one for each thread.
  }
  return std::unique_ptr<Engine>(reinterpret_cast<decltype(&wiretwin_open_gpu)>(entry)());
}

}  // namespace

std::unique_ptr<Engine> open_engine(WorkloadDevice device) {
  try {
    return device == WorkloadDevice::cpu ? open_cpu() : open_gpu();
  } catch (const HostError& lack) {
    throw HostError(
        fmt::format("workload_device is gpu, but {}; or set workload_device=cpu", lack.what()));
  }
}

}  // namespace wiretwin::hw
