// The little that every user of system calls needs.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

namespace wiretwin::hw {

/// Returns `result`, or throws with `errno`'s text if it is negative.
template <class T>
T checked(T result, const char* doing) {
  if (result < 0) {
    throw std::system_error(errno, std::generic_category(), doing);
  }
  return result;
}

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) {
      close(number_);
    }
  }

  int get() const { return number_; }

 private:
  int number_;
};

/// The first word of a file in sysfs or procfs.
template <class T>
std::optional<T> read_value(const std::filesystem::path& path) {
  T value{};
  return std::ifstream(path) >> value ? std::optional(value) : std::nullopt;
}

}  // namespace wiretwin::hw
