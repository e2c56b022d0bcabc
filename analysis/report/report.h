// A page to publish, from result files. The same files and options always give the same bytes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/base/files.h"
#include "model/run/backend.h"
#include "model/run/plan.h"

namespace wiretwin {

struct ReportInput {
  std::string path;
  Plan plan;
};

/// As the user gave them, so that the page can say how it was made.
struct ReportOptions {
  std::string output;
  std::string title;
  std::vector<std::string> assignments;
  std::optional<double> tolerance_pct;
  bool exact = false;
  bool no_predict = false;
};

struct Report {
  std::string page;
  std::vector<TextFile> figures;  ///< Of a Markdown page; they belong in its folder.
};

enum class PageFormat { html, markdown };

/// By the extension. Throws InputError.
PageFormat page_format_of(const std::string& output);

/// `backend` predicts the measured cells, unless the inputs hold predictions. Throws InputError.
Report make_report(std::vector<ReportInput> inputs, const ReportOptions& options,
                   const Backend& backend, const RunOptions& run_options);

}  // namespace wiretwin
