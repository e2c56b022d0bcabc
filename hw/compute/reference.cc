#include "hw/compute/reference.h"

#include <cmath>
#include <cstring>
#include <numbers>
#include <random>

namespace wiretwin::hw {
namespace {

/// Of the terms' root sum of squares. Rounding stays well below it, and one lost term well above.
constexpr double kTolerance = 1e-3;

struct Sum {
  void add(double term) {
    value += term;
    squares += term * term;
  }

  double value = 0;
  double squares = 0;
};

template <class T>
T element(std::span<const std::byte> operand, std::size_t index) {
  T value{};
  std::memcpy(&value, &operand[index * sizeof value], sizeof value);
  return value;
}

double widen(unsigned half) {
  const auto exponent = static_cast<int>(half >> 10U & 31U);
  const double fraction = (half & 1023U) / 1024.0;
  const double magnitude =
      exponent == 0 ? std::ldexp(fraction, -14) : std::ldexp(1 + fraction, exponent - 15);
  return (half & 0x8000U) != 0 ? -magnitude : magnitude;
}

Sum product_at(const ComputeTask& task, std::span<const std::byte> operand, std::size_t index) {
  const auto n = static_cast<std::size_t>(task.length);
  Sum sum;
  for (std::size_t k = 0; k < n; ++k) {
    const std::size_t at = index / n * n + k;
    const double datum = task.workload == Workload::gemm_fp16
                             ? widen(element<std::uint16_t>(operand, at))
                             : element<float>(operand, at);
    sum.add(datum * weight(k * n + index % n));
  }
  return sum;
}

/// Even indices are real parts.
Sum transform_at(const ComputeTask& task, std::span<const std::byte> operand, std::size_t index) {
  const auto n = static_cast<std::size_t>(task.length);
  const std::size_t first = index / 2 / n * n;
  const std::size_t frequency = index / 2 % n;
  Sum sum;
  for (std::size_t k = 0; k < n; ++k) {
    const double real = element<float>(operand, 2 * (first + k));
    const double imaginary = element<float>(operand, 2 * (first + k) + 1);
    const double angle =
        -2 * std::numbers::pi * static_cast<double>(k * frequency % n) / static_cast<double>(n);
    sum.value += index % 2 == 0 ? real * std::cos(angle) - imaginary * std::sin(angle)
                                : real * std::sin(angle) + imaginary * std::cos(angle);
    sum.squares += real * real + imaginary * imaginary;
  }
  return sum;
}

}  // namespace

std::vector<std::byte> plain_reorder(const ComputeTask& task, std::span<const Arrival> arrivals) {
  std::vector<std::byte> operand(size_of(task.room()));
  const std::size_t size = size_of(task.payload);
  // Backwards, so that the first of any duplicates is written last.
  for (std::size_t i = arrivals.size(); i-- > 0;) {
    const std::size_t slot = arrivals[i].sequence % static_cast<std::size_t>(task.batch);
    std::memcpy(&operand[slot * size], arrivals[i].payload, size);
  }
  return operand;
}

std::optional<std::string> find_error(const ComputeTask& task, std::span<const std::byte> operand,
                                      std::span<const float> result, std::size_t samples,
                                      std::size_t seed) {
  std::mt19937_64 random(seed);
  for (std::size_t i = 0; i < std::min(samples, task.results()); ++i) {
    const std::size_t index = samples >= task.results() ? i : random() % task.results();
    const Sum expected = task.workload == Workload::fft ? transform_at(task, operand, index)
                                                        : product_at(task, operand, index);
    // A device may flush subnormal numbers to zero.
    const double allowed = kTolerance * std::sqrt(expected.squares) + 1e-30;
    if (std::isnan(result[index]) || std::abs(result[index] - expected.value) > allowed) {
      return "element " + std::to_string(index) + " is " + std::to_string(result[index]) +
             ", not " + std::to_string(expected.value);
    }
  }
  return std::nullopt;
}

}  // namespace wiretwin::hw
