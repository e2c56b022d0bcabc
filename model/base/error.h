// The errors that reach the user, each with an exit code of its own.
#pragma once

#include <stdexcept>
#include <string>

namespace wiretwin {

/// Where a piece of input came from: a file and line, or a flag.
struct Location {
  std::string source;
  int line = 0;  ///< From 1; 0 where there are no lines.

  std::string text() const { return line > 0 ? source + ":" + std::to_string(line) : source; }
};

/// Something that the user gave is wrong.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& problem) : std::runtime_error(problem) {}
  InputError(const Location& where, const std::string& problem)
      : std::runtime_error(where.text() + ": " + problem) {}
};

/// One setting of a cell is wrong. Whoever knows where it was written adds the place.
class SettingError : public InputError {
 public:
  SettingError(const std::string& setting, const std::string& problem)
      : InputError(setting + ": " + problem), setting_(setting) {}

  const std::string& setting() const { return setting_; }

 private:
  std::string setting_;
};

/// Calls `read`, and says `where` in any SettingError that it throws.
template <class Read>
decltype(auto) located(const Location& where, Read read) {
  try {
    return read();
  } catch (const SettingError& error) {
    throw InputError(where, error.what());
  }
}

/// This host lacks something, such as disk space or a device.
class HostError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace wiretwin
