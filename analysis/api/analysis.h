// `compare` and `calibrate` for other programs, with a backend of their choice as the model.
#pragma once

#include <string>
#include <vector>

#include "model/backend.h"
#include "model/catalog.h"
#include "model/plan.h"
#include "model/row.h"

namespace wiretwin {

/// The measured rows, each with its `judgement`. A prediction without an interval is given 5%.
std::vector<Row> compare(const Plan& measured, const Backend& model,
                         const RunOptions& options = {});

struct FittedPlatform {
  std::string file;    ///< A whole platform file.
  std::string report;  ///< What was used, fitted and kept, and how well it predicts.
};

/// Fits the values that decide the `bottleneck` of the model's rows, and credits them to `source`.
/// `catalog` must be the plan's. Throws InputError if the rows name several platforms, or if none
/// is usable.
FittedPlatform calibrate(const Plan& measured, Catalog& catalog, const Backend& model,
                         const std::string& source, const RunOptions& options = {});

}  // namespace wiretwin
