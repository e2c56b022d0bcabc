// Assertions that the tests share.
#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <functional>
#include <string>

namespace wiretwin::testing {

/// Equal within that many percent.
inline doctest::Approx within(double percent, double expected) {
  return doctest::Approx(expected).epsilon(percent / 100).scale(0);
}

/// The message of the InputError that `action` throws, or "accepted".
std::string refusal(const std::function<void()>& action);

/// Writes a file in the test's own temporary folder, and returns its path.
std::string scratch_file(const std::string& name, const std::string& text);

}  // namespace wiretwin::testing
