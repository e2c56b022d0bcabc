// What can go wrong, and what to say about it, as `faults.yaml` lists it.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/base/files.h"
#include "model/rows/row.h"
#include "model/scenario/variable.h"

namespace wiretwin::diagnosing {

using Changes = std::vector<Assignment>;

/// Such as `rails=1 mtu=1500`.
std::string text_of(std::span<const Assignment> changes);

/// A new value for a variable: a fixed one, or a multiple of the cell's own.
struct FaultChange {
  const Variable* variable = nullptr;
  Value value;
  double factor = 0;
};

struct Condition {
  const Variable* variable = nullptr;
  std::vector<Value> any_of;
};

/// An entry of any of the file's sections.
struct Fault {
  /// The forms that it can take in that set-up, mildest first. None if it cannot happen there.
  std::vector<Changes> variants(const Setup& setup) const;
  /// Those of them that the row leaves possible, by what its tool printed and what it passed.
  std::vector<Changes> variants(const Setup& setup, const Row& row) const;
  /// With the advice for a Spark, if that is what the row is from.
  Diagnosis words_for(const Setup& setup, const Row& row) const;

  std::string name;
  Diagnosis words;
  std::string on_spark;
  std::vector<Condition> when;
  std::vector<std::string> limited_by;
  std::vector<FaultChange> fixed;
  std::vector<FaultChange> steps;
  bool steps_rise = false;
  double scale = 1;
  double odds = 1;
  double spread = 0;  ///< Of the logarithm of its rate, beyond the model's own uncertainty.
  double gain = 0.1;  ///< The least that makes a remedy worth naming.
  bool speeds_up = false;
  bool at_most = false;
  bool only_on_spark = false;
  bool is_ordinary = false;
  bool known_state = false;
  bool may_be_at_receiver = false;
  bool is_fault = false;
};

struct FaultBook {
  std::vector<Fault> faults;
  std::vector<Fault> units;
  std::vector<Fault> remedies;
  std::map<std::string, Fault> readings;
};

/// Throws InputError.
FaultBook read_faults(const TextFile& file);

const FaultBook& fault_book();

/// Whether the platform is a DGX Spark or one fitted from it, and not just a print-out's default.
bool is_from_spark(const Setup& setup, const Row& row);

}  // namespace wiretwin::diagnosing
