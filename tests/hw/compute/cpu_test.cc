#include "hw/compute/cpu.h"

#include <cstring>

#include "hw/compute/reference.h"
#include "tests/hw/compute/trials.h"
#include "tests/support/checks.h"

namespace wiretwin::hw {
namespace {

using namespace testing;

constexpr std::size_t kAll = 1U << 30U;

template <class T>
std::span<const std::byte> bytes_of(const std::vector<T>& values) {
  return std::as_bytes(std::span(values));
}

bool is_right(const ComputeTask& task, std::span<const std::byte> operand,
              const std::vector<float>& result) {
  return !find_error(task, operand, result, kAll, 0);
}

TEST_CASE("the plain reference places by sequence number, keeps the first, and leaves zeros") {
  const std::vector<char> payloads{'a', 'b', 'c', 'd', 'e', 'f'};
  const std::byte* const at = bytes_of(payloads).data();
  const std::vector<Arrival> arrivals{{at, 8}, {at + 2, 6}, {at + 4, 8}};
  const std::vector<std::byte> buffer = plain_reorder({.payload = Bytes{2}, .batch = 3}, arrivals);
  CHECK(std::memcmp(buffer.data(), "cd\0\0ab\0", 8) == 0);
}

TEST_CASE("the plain reference knows a forward transform from an inverse one") {
  const ComputeTask task{.workload = Workload::fft, .length = 4, .transforms = 1};
  const std::vector<float> delayed_impulse{0, 0, 1, 0, 0, 0, 0, 0};
  CHECK(is_right(task, bytes_of(delayed_impulse), {1, 0, 0, -1, -1, 0, 0, 1}));
  CHECK_FALSE(is_right(task, bytes_of(delayed_impulse), {1, 0, 0, 1, -1, 0, 0, -1}));
}

TEST_CASE("the plain reference multiplies rows of data by the weights") {
  const std::vector<float> product{2 * weight(2), 2 * weight(3), -weight(0), -weight(1)};
  const std::vector<float> singles{0, 2, -1, 0};
  const std::vector<std::uint16_t> halves{0, 0x4000, 0xbc00, 0};
  CHECK(is_right({.workload = Workload::gemm, .length = 2}, bytes_of(singles), product));
  CHECK(is_right({.workload = Workload::gemm_fp16, .length = 2}, bytes_of(halves), product));
  CHECK_FALSE(is_right({.workload = Workload::gemm, .length = 2}, bytes_of(singles), {0, 0, 0, 0}));
}

TEST_CASE("Eigen's results match the plain reference, however the packets came") {
  const std::unique_ptr<Engine> engine = open_cpu();
  for (const Trial& trial : small_trials()) {
    INFO(trial.name());
    const std::vector<float> result =
        result_of(trial, *engine, ComputePath::cpu, trial.frames.data());
    const std::vector<std::byte> operand = plain_reorder(trial.task, trial.arrivals());
    CHECK(find_error(trial.task, operand, result, 300, 1).value_or("") == "");
  }
}

TEST_CASE("a result with two packets swapped does not match") {
  const Trial trial({.payload = Bytes{100}, .batch = 4}, Workload::gemm, 10);
  std::vector<Arrival> swapped = trial.arrivals();
  std::swap(swapped[1].sequence, swapped[2].sequence);
  CHECK_FALSE(is_right(trial.task, plain_reorder(trial.task, swapped),
                       result_of(trial, *open_cpu(), ComputePath::cpu, trial.frames.data())));
}

}  // namespace
}  // namespace wiretwin::hw
