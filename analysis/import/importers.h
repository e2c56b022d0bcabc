// The table of other tools' formats. A new one is a file in `tools/`, and a line in the list below.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "analysis/import/reading.h"
#include "model/base/files.h"

namespace wiretwin::importing {

struct Importer {
  enum class Format {
    print_out,  ///< Its reader gets the whole paste as plain text, and skips what is not its own.
    results,    ///< A whole file of results.
    cells,      ///< A whole file that says what to run. Its reader fills `Findings::cells`.
  };

  std::string_view name;
  Format format{};
  /// Whether the file holds something that only this tool writes.
  bool (*recognises)(const TextFile& file) = nullptr;
  void (*read)(const TextFile& file, Findings& findings) = nullptr;
  /// How the tool begins some lines. Whatever comes before them in a paste is a label.
  std::span<const std::string_view> line_starts;
  /// For a format that can be one line of JSON, as wiretwin's own rows are.
  bool (*owns_json)(const TextFile& first_line) = nullptr;
};

// Each names a function that gives an Importer. Whole files are tried in this order.
#define WIRETWIN_FOR_EACH_IMPORTER(DO) \
  DO(perftest_importer)                \
  DO(iperf3_importer)                  \
  DO(iperf2_importer)                  \
  DO(nccl_tests_importer)              \
  DO(testpmd_importer)                 \
  DO(llm_config_importer)              \
  DO(daqiri_results_importer)          \
  DO(daqiri_bench_importer)

#define WIRETWIN_DECLARE(function) Importer function();
WIRETWIN_FOR_EACH_IMPORTER(WIRETWIN_DECLARE)
#undef WIRETWIN_DECLARE

#define WIRETWIN_CALL(function) function(),
inline auto importers() { return std::array{WIRETWIN_FOR_EACH_IMPORTER(WIRETWIN_CALL)}; }
#undef WIRETWIN_CALL

}  // namespace wiretwin::importing
