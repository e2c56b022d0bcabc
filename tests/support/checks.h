// Assertions that the tests share.
#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <string>

namespace wiretwin::testing {

/// Equal within that many percent.
inline doctest::Approx within(double percent, double expected) {
  return doctest::Approx(expected).epsilon(percent / 100).scale(0);
}

/// Whether `--config=quick` asks for less, because a sanitizer or an emulator slows the code
/// tenfold. A case that only repeats what others run, for longer, is then skipped.
bool is_quick_run();
/// How many of a property's seeded trials to run.
inline int trials(int all) { return is_quick_run() ? all / 10 : all; }

/// The message of the InputError that `action` throws, or "accepted".
std::string refusal(const std::function<void()>& action);

/// Writes a file in the test's own temporary folder, and returns its path.
std::string scratch_file(const std::string& name, const std::string& text);

}  // namespace wiretwin::testing

/// Checks that `text` holds `part`, and shows both if not.
#define CHECK_HOLDS(text, part)                             \
  [](const std::string& whole, const std::string& wanted) { \
    INFO("'", wanted, "' should be in: ", whole);           \
    CHECK(whole.find(wanted) != std::string::npos);         \
  }(text, part)
