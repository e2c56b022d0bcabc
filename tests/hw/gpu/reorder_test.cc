// The reorder kernels' threads, one after another on the CPU.
#include "hw/gpu/reorder.h"

#include <cstring>

#include "hw/compute/reference.h"
#include "tests/hw/compute/trials.h"
#include "tests/hw/gpu/serial_launch.h"
#include "tests/support/checks.h"

namespace wiretwin::hw::gpu {
namespace {

using namespace testing;

TEST_CASE("the kernels make the reference's buffer, whatever the call before left") {
  for (const Trial& trial : small_trials()) {
    INFO(trial.name());
    const auto slots = static_cast<std::size_t>(trial.task.batch);
    std::vector<Claim> claims(slots);
    std::vector<const std::byte*> sources(slots);
    std::vector<Vector> buffer((size_of(trial.task.gathered()) + kVectorSize - 1) / kVectorSize);
    Reorder job{.slots = static_cast<unsigned>(slots),
                .size = static_cast<unsigned>(trial.task.payload.count()),
                .claims = claims.data(),
                .sources = sources.data(),
                .buffer = buffer.data()};
    const auto run = [&](const std::vector<Entry>& entries) {
      job.entries = entries.data();
      job.count = static_cast<unsigned>(entries.size());
      ++job.call;
      launch_serially(job);
    };

    std::vector<Entry> entries(slots);
    for (std::size_t slot = 0; slot < slots; ++slot) {
      entries[slot] = {trial.frames.data(), slot};
    }
    run(entries);
    entries.clear();
    for (const Arrival& arrival : trial.arrivals()) {
      entries.push_back({arrival.payload, arrival.sequence});
    }
    run(entries);
    CHECK(std::memcmp(buffer.data(), plain_reorder(trial.task, trial.arrivals()).data(),
                      buffer.size() * kVectorSize) == 0);
  }
}

}  // namespace
}  // namespace wiretwin::hw::gpu
