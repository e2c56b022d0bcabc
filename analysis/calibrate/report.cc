#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/calibrate/calibration.h"
#include "analysis/statistics.h"
#include "model/base/text.h"
#include "model/base/wrap.h"

namespace wiretwin {
namespace {

constexpr std::size_t kWidth = 80;
/// Beyond this the cells have told little that the prior did not.
constexpr double kRoughPct = 25;

std::string usage(const Calibration& calibration) {
  std::string text = fmt::format(
      "Fitted to {} cell{}, starting from {}.\nTheir median error was {:.1f}%, and is now "
      "{:.1f}%.\n",
      calibration.errors_after.size(), calibration.errors_after.size() == 1 ? "" : "s",
      printable(calibration.start), median(calibration.errors_before),
      median(calibration.errors_after));
  for (const auto& [reason, count] : calibration.left_out) {
    text += fmt::format("Left out: {} {}.\n", count, reason);
  }
  for (const std::string& outlier : calibration.outliers) {
    text += fmt::format("Left out as an outlier: {}\n", printable(outlier));
  }
  for (const std::string& warning : calibration.warnings) {
    text += fmt::format("Note: {}.\n", warning);
  }
  return text;
}

std::string fitted_values(const std::vector<FittedValue>& fitted) {
  if (fitted.empty()) {
    return "\nThese cells determine no value, so all keep their priors.\n";
  }
  constexpr std::string_view kLine = "{:<34} {:>8} {:>8} {:<5} {:>7}  {}";
  const auto line = [&](const auto&... cells) {
    return std::string(trimmed(fmt::format(fmt::runtime(kLine), cells...))) + "\n";
  };
  const auto number = [](double value) { return fmt::format("{:.4g}", value); };
  std::string text = "\n" + line("value", "prior", "fitted", "unit", "1 sigma", "");
  for (const FittedValue& value : fitted) {
    std::string remark = value.uncertainty_pct > kRoughPct ? "rough" : "";
    if (!value.stands_in_for.empty()) {
      remark = fmt::format("stands in for {}", fmt::join(value.stands_in_for, ", "));
    }
    text += line((value.software.empty() ? "" : value.software + ":") + value.prior.name,
                 number(std::get<double>(value.prior.value)), number(value.value),
                 symbol(value.prior.domain.unit), fmt::format("{:.1f}%", value.uncertainty_pct),
                 remark);
  }
  return text;
}

std::string listed(std::string_view heading, const std::vector<std::string>& names) {
  if (names.empty()) {
    return {};
  }
  return fmt::format("\n{}\n  {}\n", heading, fmt::join(wrap_words(names, kWidth - 2), "\n  "));
}

std::string errors(const Calibration& calibration) {
  const auto line = [](std::string_view name, const std::vector<double>& figures) {
    return fmt::format("{:<44} {:>6.1f}% {:>6.1f}% {:>6.1f}%\n", name, median(figures),
                       mean(figures), std::ranges::max(figures));
  };
  std::string text =
      fmt::format("\n{:<44} {:>7} {:>7} {:>7}\n", "Absolute error", "median", "mean", "worst") +
      line("before", calibration.errors_before) +
      line("after, on the fitted cells", calibration.errors_after);
  for (const HeldOut& held_out : calibration.held_out) {
    text += line(fmt::format("held out, by {} ({} groups)", held_out.setting, held_out.groups),
                 held_out.errors);
  }
  if (calibration.held_out.empty()) {
    text += "No held-out error: that needs a second size or pair count.\n";
  }
  return text;
}

std::string next(const std::vector<Suggestion>& suggestions) {
  if (suggestions.empty()) {
    return "\nNo plain cell is left to measure next: each stage that limits one has been seen.\n";
  }
  std::string text = "\nMeasure next:\n";
  for (const auto& [settings, stage] : suggestions) {
    text += fmt::format("  {}  (shows {})\n",
                        printable(fmt::format("--set {}", fmt::join(settings, " --set "))), stage);
  }
  return text;
}

}  // namespace

std::string format_report(const Calibration& calibration) {
  return usage(calibration) + fitted_values(calibration.fitted) +
         listed("Not fitted, as the cells cannot tell them from other values or from noise:",
                calibration.inseparable) +
         listed("Not fitted, as they limit none of the cells:", calibration.unseen) +
         errors(calibration) + next(calibration.next_cells);
}

}  // namespace wiretwin
