// What a host can run, and what will slow it.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "hw/doctor/host_state.h"
#include "model/rows/row_writer.h"
#include "model/run/backend.h"
#include "model/scenario/catalog.h"

namespace wiretwin::hw {

/// `missing` is a backend that cannot run; `harmless` looks like a fault and is none.
enum class Severity { ok, harmless, note, warning, missing };

/// What the simulator gains from a fix, with all else as the host has it.
struct Cost {
  Rate gain;
  std::string basis;  ///< The cell, and its rate before and after.
};

struct Finding {
  Severity level{};
  std::string check;
  std::string subject;
  std::string text;
  std::string fix;
  std::optional<Cost> cost;
};

/// Each throws HostError if that part of wiretwin is not built.
struct Installation {
  std::function<void(Transport)> check_worker;
  std::function<void()> check_gpu_plugin;
};

/// The backends first, and then each check. `model` prices the findings.
std::vector<Finding> examine(const HostState& host, Catalog& catalog, const Backend& model,
                             const Installation& installation);

std::string format_findings(std::span<const Finding> findings, Format format,
                            const TableStyle& style = {});

}  // namespace wiretwin::hw
