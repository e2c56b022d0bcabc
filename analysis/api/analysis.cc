#include "analysis/api/analysis.h"

#include "analysis/calibrate/calibration.h"
#include "analysis/compare.h"
#include "analysis/diagnose/assessment.h"

namespace wiretwin {

std::vector<Row> compare(const Plan& measured, const Backend& model, const RunOptions& options) {
  return assess(measured, predict_measured(measured, model, options), model, std::nullopt);
}

FittedPlatform calibrate(const Plan& measured, Catalog& catalog, const Backend& model,
                         const std::string& source, const RunOptions& options) {
  const Calibration calibration =
      calibrate(measured, model, {.run = options, .profiles = catalog.built_in_names("software")});
  return {format_platform(catalog.describe("platform", calibration.start), calibration, source),
          format_report(calibration)};
}

}  // namespace wiretwin
