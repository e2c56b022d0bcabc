// Simulates changed cells, each once and no longer than a diagnosis needs.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "analysis/diagnose/faults.h"
#include "analysis/diagnose/symptoms.h"
#include "model/run/backend.h"

namespace wiretwin::diagnosing {

/// Thread-safe.
class SimulationCache {
 public:
  explicit SimulationCache(const Backend& backend) : backend_(backend) {}

  /// Empty if the changes do not suit the cell, or the backend has no figure for it. A speed far
  /// above `near_speed` is left rough.
  std::optional<Symptoms> run(const Setup& setup, const Changes& changes, Basis basis,
                              Figure near_speed = std::nullopt);

  /// The highest rate without loss, if there is one.
  Figure loss_free_gbps(const Setup& setup, const Changes& changes);

 private:
  struct CachedRun {
    std::optional<Symptoms> symptoms;
    double seconds_needed = 0;  ///< For exact figures; 0 if these are.
  };

  CachedRun remembered(const std::string& kind, const Setup& setup, const Changes& changes,
                       Basis basis, const std::function<Row(const Setup&)>& simulate);

  const Backend& backend_;
  std::mutex mutex_;
  std::map<std::string, CachedRun> known_;
};

}  // namespace wiretwin::diagnosing
