#include "analysis/import/machines.h"

#include <array>

#include "analysis/import/paste.h"
#include "model/base/text.h"

namespace wiretwin::importing {
namespace {

/// `enp1s0f0np0` alone is too common a name.
constexpr auto kSparkMarks =
    std::to_array<std::string_view>({"spark", "gb10", "gx10", "rocep1s0f", "p2p1s0f"});

/// The GPUs on NVSwitch have other names than their PCIe and NVL cards.
constexpr auto kBoards =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"GB10", "dgx-spark"},
                                                                  {"A100-SXM", "ndv4"},
                                                                  {"H100 80GB HBM3", "hgx-h100"},
                                                                  {"H100-SXM", "hgx-h100"},
                                                                  {"NVIDIA H200", "hgx-h200"}});

}  // namespace

std::optional<int> spark_rail_of(std::string_view device) {
  const std::string name = lower_case(device);
  if (name.starts_with("rocep2p1s0f") || name.starts_with("enp2p1s0f")) {
    return 1;
  }
  return name.starts_with("rocep1s0f") || name.starts_with("enp1s0f") ? std::optional(0)
                                                                      : std::nullopt;
}

bool mentions_spark(std::string_view text) { return contains_any(lower_case(text), kSparkMarks); }

std::string_view platform_with(std::string_view gpu) {
  for (const auto& [name, platform] : kBoards) {
    if (contains(gpu, name) && !contains(gpu, "NVL")) {
      return platform;
    }
  }
  return {};
}

}  // namespace wiretwin::importing
