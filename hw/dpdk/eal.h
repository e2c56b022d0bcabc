// DPDK's environment, which a process can set up only once.
#pragma once

#include <cstdio>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "hw/dpdk/plan.h"

namespace wiretwin::hw::dpdk {

/// Keeps the end of DPDK's log, where drivers give the reasons that their error codes leave out.
class Log {
 public:
  Log();
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log();

  /// In brackets after a space; empty if nothing was logged.
  std::string last_words() const;

 private:
  static ssize_t write(void* log, const char* text, std::size_t size);

  mutable std::mutex mutex_;
  std::vector<std::string> lines_;
  std::FILE* stream_;
};

class Eal {
 public:
  /// Probes the devices. Throws HostError.
  explicit Eal(std::span<const DevicePlan> devices);
  Eal(const Eal&) = delete;
  Eal& operator=(const Eal&) = delete;
  ~Eal();

  std::string last_words() const { return log_.last_words(); }

  /// Gives the calling thread its own cache in each pool.
  static void register_thread();

 private:
  Log log_;
};

}  // namespace wiretwin::hw::dpdk
