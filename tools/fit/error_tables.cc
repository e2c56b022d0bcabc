#include "tools/fit/error_tables.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/statistics.h"
#include "model/base/error.h"

namespace wiretwin::fitting {
namespace {

std::string median_and_worst(const std::vector<double>& errors) {
  return errors.empty()
             ? " |"
             : fmt::format("{:.1f}% | {:.1f}%", median(errors), std::ranges::max(errors));
}

std::string table_of(const PlatformFit& fit) {
  std::string text = fmt::format(
      "\n\n### {}\n\nThe platform `{}` has {} fitted value{}.\n\n"
      "| Data set | Cells | Left out: median | Worst | Fitted: median | Worst | Loss: worst |\n"
      "|---|--:|--:|--:|--:|--:|--:|\n",
      fit.recipe.machine, fit.recipe.platform, fit.fitted_values,
      fit.fitted_values == 1 ? "" : "s");
  for (const DataSetErrors& errors : fit.errors) {
    text += fmt::format("| {} | {} | {} | {} | {} |\n", errors.title,
                        std::max(errors.fitted.size(), errors.left_out.size()),
                        median_and_worst(errors.left_out), median_and_worst(errors.fitted),
                        errors.of_loss.empty()
                            ? ""
                            : fmt::format("{:.1f} points", std::ranges::max(errors.of_loss)));
  }
  return text + "\n";
}

}  // namespace

std::string with_error_table(std::string page, const PlatformFit& fit) {
  const std::string opening = fmt::format("<!-- Generated: {} -->", fit.recipe.platform);
  const std::size_t begin = page.find(opening);
  const std::size_t end = page.find("<!-- End -->", begin);
  if (end == std::string::npos) {
    throw InputError(fmt::format("the accuracy page needs the lines {} and <!-- End -->", opening));
  }
  return page.replace(begin, end - begin, opening + table_of(fit));
}

}  // namespace wiretwin::fitting
