#include "tools/fit/error_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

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

std::string verdict_table(std::span<const PlatformFit> fits) {
  std::map<std::string_view, VerdictCounts> files;
  VerdictCounts all;
  for (const PlatformFit& fit : fits) {
    for (const auto& [file, counts] : fit.verdicts) {
      for (VerdictCounts* sum : {&files[file], &all}) {
        sum->rows += counts.rows;
        sum->not_ok += counts.not_ok;
        sum->findings += counts.findings;
        sum->slow_at_two_thirds += counts.slow_at_two_thirds;
      }
    }
  }
  const auto share = [&](std::ptrdiff_t count) {
    return 100 * static_cast<double>(count) / static_cast<double>(all.rows);
  };
  std::string text = fmt::format(
      "\n\nOf {} healthy cells, {:.1f}% are not `ok`, and {} of {} files have no finding. At two "
      "thirds of their rate, {:.1f}% are `slow`.\n\n"
      "| File | Cells | Not `ok` | Findings among those | `slow` at two thirds "
      "|\n|---|--:|--:|--:|--:|\n",
      all.rows, share(all.not_ok),
      std::ranges::count(files, 0, [](const auto& file) { return file.second.findings; }),
      files.size(), share(all.slow_at_two_thirds));
  for (const auto& [file, counts] : files) {
    text += fmt::format("| `{}` | {} | {} | {} | {} |\n", file, counts.rows, counts.not_ok,
                        counts.findings, counts.slow_at_two_thirds);
  }
  return text + "\n";
}

std::string with_part(std::string page, std::string_view name, const std::string& part) {
  const std::string opening = fmt::format("<!-- Generated: {} -->", name);
  const std::size_t begin = page.find(opening);
  const std::size_t end = page.find("<!-- End -->", begin);
  if (end == std::string::npos) {
    throw InputError(fmt::format("the accuracy page needs the lines {} and <!-- End -->", opening));
  }
  return page.replace(begin, end - begin, opening + part);
}

}  // namespace

std::string with_error_table(std::string page, const PlatformFit& fit) {
  return with_part(std::move(page), fit.recipe.platform, table_of(fit));
}

std::string with_verdict_table(std::string page, std::span<const PlatformFit> fits) {
  return with_part(std::move(page), "verdicts", verdict_table(fits));
}

}  // namespace wiretwin::fitting
