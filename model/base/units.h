// Strong types for time, size and rate, so that one cannot stand in for another.
//
//   Duration on_wire = Rate::gbps(100).time_for(Bytes{1112});  // 88,960 ps
#pragma once

#include <chrono>
#include <compare>
#include <cstdint>

namespace wiretwin {

/// Integer picoseconds: one byte takes 80 at 100 Gb/s. The range is about 106 days.
using Duration = std::chrono::duration<std::int64_t, std::pico>;

/// The simulator's clock, which reads zero when a run starts.
struct RunClock {};
using Instant = std::chrono::time_point<RunClock, Duration>;

/// A number of packets, messages, buffers or calls.
using Count = std::int64_t;

constexpr Count ceil_div(Count dividend, Count divisor) {
  return (dividend + divisor - 1) / divisor;
}

/// Rounds a figure that is not negative, without the library call that `llround` costs.
constexpr std::int64_t nearest(double value) {
  return static_cast<std::int64_t>(value + 0.5);  // NOLINT(bugprone-incorrect-roundings)
}

constexpr Duration from_seconds(double seconds) { return Duration{nearest(seconds * 1e12)}; }
constexpr double to_seconds(Duration time) { return static_cast<double>(time.count()) / 1e12; }
constexpr double to_microseconds(Duration time) { return static_cast<double>(time.count()) / 1e6; }
constexpr Duration scaled(Duration time, double factor) {
  return Duration{nearest(static_cast<double>(time.count()) * factor)};
}
constexpr double ratio(Duration part, Duration whole) {
  return static_cast<double>(part.count()) / static_cast<double>(whole.count());
}

class Bytes {
 public:
  constexpr Bytes() = default;
  constexpr explicit Bytes(std::int64_t count) : count_(count) {}

  constexpr std::int64_t count() const { return count_; }
  constexpr double bits() const { return 8.0 * static_cast<double>(count_); }

  constexpr Bytes& operator+=(Bytes other) { return *this = *this + other; }
  constexpr Bytes& operator-=(Bytes other) { return *this = *this - other; }
  friend constexpr Bytes operator+(Bytes a, Bytes b) { return Bytes{a.count_ + b.count_}; }
  friend constexpr Bytes operator-(Bytes a, Bytes b) { return Bytes{a.count_ - b.count_}; }
  friend constexpr Bytes operator*(Bytes size, Count times) { return Bytes{size.count_ * times}; }
  friend constexpr Bytes operator/(Bytes size, Count parts) { return Bytes{size.count_ / parts}; }
  friend constexpr Count operator/(Bytes whole, Bytes part) { return whole.count_ / part.count_; }
  friend constexpr Bytes operator%(Bytes a, Bytes b) { return Bytes{a.count_ % b.count_}; }
  friend constexpr auto operator<=>(Bytes, Bytes) = default;

 private:
  std::int64_t count_ = 0;
};

constexpr Bytes kibibytes(Count count) { return Bytes{count << 10}; }
constexpr Bytes mebibytes(Count count) { return Bytes{count << 20}; }
constexpr Bytes gibibytes(Count count) { return Bytes{count << 30}; }

/// How many pieces of at most `piece` make up `whole`.
constexpr Count pieces(Bytes whole, Bytes piece) { return ceil_div(whole.count(), piece.count()); }

class Rate {
 public:
  constexpr Rate() = default;
  static constexpr Rate gbps(double value) { return Rate{value}; }
  static constexpr Rate of(Bytes size, Duration time) {
    return Rate{size.bits() * 1e3 / static_cast<double>(time.count())};
  }

  constexpr double in_gbps() const { return gbps_; }
  constexpr Duration time_for(Bytes size) const {
    return Duration{nearest(size.bits() * 1e3 / gbps_)};
  }

  friend constexpr Rate operator+(Rate a, Rate b) { return Rate{a.gbps_ + b.gbps_}; }
  friend constexpr Rate operator*(Rate rate, double factor) { return Rate{rate.gbps_ * factor}; }
  friend constexpr Rate operator/(Rate rate, double parts) { return Rate{rate.gbps_ / parts}; }
  friend constexpr double operator/(Rate a, Rate b) { return a.gbps_ / b.gbps_; }
  friend constexpr auto operator<=>(Rate, Rate) = default;

 private:
  constexpr explicit Rate(double gbps) : gbps_(gbps) {}
  double gbps_ = 0;
};

}  // namespace wiretwin
