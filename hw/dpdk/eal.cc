#include "hw/dpdk/eal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <rte_eal.h>
#include <rte_errno.h>
#include <rte_lcore.h>
#include <rte_log.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "hw/host/posix.h"
#include "model/base/error.h"

namespace wiretwin::hw::dpdk {
namespace {

constexpr std::size_t kLinesKept = 4;
/// For descriptor rings and DPDK's own tables.
constexpr Bytes kBaseMemory = mebibytes(32);
/// Nothing can be made under this, so DPDK makes no folder that a killed worker would leave behind.
constexpr const char* kNoRuntimeFolder = "/dev/null";
/// What DPDK says of running without that folder, and without other processes to talk to.
constexpr auto kHarmless =
    std::to_array<std::string_view>({kNoRuntimeFolder, "runtime dir", "mp action callback"});

Bytes free_hugepage_memory() {
  constexpr std::string_view kPrefix = "hugepages-";
  Bytes total;
  std::error_code none;
  for (const auto& size : std::filesystem::directory_iterator("/sys/kernel/mm/hugepages", none)) {
    const Bytes page =
        kibibytes(std::stoll(size.path().filename().string().substr(kPrefix.size())));
    total += page * read_value<Count>(size.path() / "free_hugepages").value_or(0);
  }
  return total;
}

void check_hugepages(Bytes needed) {
  const Bytes free = free_hugepage_memory();
  if (free < needed) {
    throw HostError(fmt::format(
        "DPDK needs {} MiB of hugepages at this end, and {} MiB are free. For both ends, run "
        "`echo {} | sudo tee /sys/kernel/mm/hugepages/hugepages-2048kB/nr_hugepages`",
        pieces(needed, mebibytes(1)), free / mebibytes(1), 2 * pieces(needed, mebibytes(2))));
  }
}

/// DPDK pins its caller to the cores of lcore 0, so that gets all that the process has now.
std::string lcore_map() {
  cpu_set_t allowed;
  checked(sched_getaffinity(0, sizeof allowed, &allowed), "reading the CPU affinity");
  std::vector<std::size_t> cores;
  for (std::size_t core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) {
      cores.push_back(core);
    }
  }
  return fmt::format("0@({})", fmt::join(cores, ","));
}

std::vector<std::string> eal_arguments(std::span<const DevicePlan> devices) {
  std::vector<std::string> words{"wiretwin-dpdk", "--lcores", lcore_map(), "--no-telemetry",
                                 "--log-level=warning"};
  Bytes memory = kBaseMemory;
  for (const DevicePlan& device : devices) {
    memory += device.memory();
    words.insert(words.end(), {device.is_pci() ? "-a" : "--vdev", device.arguments});
  }
  if (std::ranges::any_of(devices, &DevicePlan::is_pci)) {
    check_hugepages(memory);
    words.emplace_back("--in-memory");
  } else {
    // Buffers do not straddle small pages, which can waste half of each.
    words.insert(words.end(), {"--no-pci", "--no-shconf", "--no-huge", "-m",
                               std::to_string(pieces(memory * 2, mebibytes(1)))});
  }
  return words;
}

}  // namespace

Log::Log() : stream_(fopencookie(this, "w", {.write = &Log::write})) {
  rte_openlog_stream(stream_);
}

Log::~Log() {
  rte_openlog_stream(stderr);
  std::fclose(stream_);
}

std::string Log::last_words() const {
  const std::scoped_lock lock(mutex_);
  return lines_.empty() ? "" : fmt::format(" ({})", fmt::join(lines_, "; "));
}

ssize_t Log::write(void* log, const char* text, std::size_t size) {
  std::string line(text, size);
  if (std::ranges::none_of(kHarmless,
                           [&](auto words) { return line.find(words) != std::string::npos; })) {
    std::fputs(line.c_str(), stderr);
    std::erase(line, '\n');
    Log& self = *static_cast<Log*>(log);
    const std::scoped_lock lock(self.mutex_);
    if (self.lines_.size() == kLinesKept) {
      self.lines_.erase(self.lines_.begin());
    }
    self.lines_.push_back(std::move(line));
  }
  return static_cast<ssize_t>(size);
}

Eal::Eal(std::span<const DevicePlan> devices) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread reads the environment.
  setenv("RUNTIME_DIRECTORY", kNoRuntimeFolder, 1);
  std::vector<std::string> words = eal_arguments(devices);
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  if (rte_eal_init(static_cast<int>(words.size()), argv.data()) < 0) {
    throw HostError(fmt::format(
        "DPDK did not start{}. It needs its drivers (the dpdk package) and, for a PCI device, root",
        last_words()));
  }
}

Eal::~Eal() { rte_eal_cleanup(); }

void Eal::register_thread() {
  if (rte_thread_register() != 0) {
    throw std::runtime_error(fmt::format("DPDK takes at most {} threads at each end: {}",
                                         RTE_MAX_LCORE - 1, rte_strerror(rte_errno)));
  }
}

}  // namespace wiretwin::hw::dpdk
