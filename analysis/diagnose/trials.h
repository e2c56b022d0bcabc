// Simulates changed cells, each once and no longer than a diagnosis needs.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "analysis/diagnose/faults.h"
#include "analysis/diagnose/symptoms.h"
#include "model/backend.h"

namespace wiretwin::diagnosing {

/// Thread-safe.
class Trials {
 public:
  explicit Trials(const Backend& backend) : backend_(backend) {}

  /// Empty if the changes do not suit the cell, or the backend has no figure for it.
  std::optional<Symptoms> run(const Setup& setup, const Changes& changes);

  /// The highest rate without loss, if there is one.
  Figure loss_free_gbps(const Setup& setup, const Changes& changes);

 private:
  enum class Kind { plain, loss_free };

  std::optional<Symptoms> remembered(Kind kind, const Setup& setup, const Changes& changes);
  Row run_briefly(const Setup& setup) const;

  const Backend& backend_;
  std::mutex mutex_;
  std::map<std::pair<Kind, std::string>, std::optional<Symptoms>> known_;
};

}  // namespace wiretwin::diagnosing
