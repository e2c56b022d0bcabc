// Turns Ctrl-C and the like into an exception at a point where workers can be ended in good order.
#pragma once

#include <csignal>
#include <stdexcept>

#include "hw/host/posix.h"

namespace wiretwin::hw {

class Interrupted : public std::runtime_error {
 public:
  explicit Interrupted(int signal) : std::runtime_error("interrupted"), signal_(signal) {}
  int signal() const { return signal_; }

 private:
  int signal_;
};

/// Holds back SIGINT, SIGTERM and SIGHUP while it lives. Make it before any other thread.
class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  /// Readable once one has come.
  int descriptor() const { return signals_.get(); }
  /// Throws Interrupted if one has.
  void check() const;

 private:
  sigset_t previous_{};
  Descriptor signals_;
};

}  // namespace wiretwin::hw
