#include "analysis/campaign/regressions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/campaign/matching.h"
#include "analysis/compare.h"
#include "analysis/outliers.h"
#include "analysis/statistics.h"

namespace wiretwin {
namespace {

constexpr double kStandardErrors = 3;

/// A cell's figure in one file.
struct CellSample {
  double mean = 0;
  std::optional<double> deviation;  ///< Of one run.
  double runs = 1;
  Count outliers = 0;
};

class MeasuredFile {
 public:
  explicit MeasuredFile(const Plan& plan) : plan_(plan), outliers_(find_outliers(plan.rows)) {}

  bool is_outlier(std::size_t row) const { return outliers_[row]; }

  std::string broken_ceiling_of(std::size_t row) const {
    return broken_ceiling(plan_.setups[row], Rate::gbps(rate_of(plan_.rows[row]).value_or(0)));
  }

  /// A stale figure counts only where the cell has no other.
  std::optional<CellSample> sample_of(const CellRows& cell) const {
    CellRows usable;
    std::ranges::copy_if(cell, std::back_inserter(usable), [&](std::size_t row) {
      const Outcome& outcome = plan_.rows[row].outcome;
      return rate_of(plan_.rows[row]) > 0 && !outcome.has_failed() &&
             broken_ceiling_of(row).empty();
    });
    const auto is_stale = [&](std::size_t row) { return is_waiting(plan_.rows[row].outcome); };
    if (!std::ranges::all_of(usable, is_stale)) {
      std::erase_if(usable, is_stale);
    }
    const auto outliers = std::erase_if(usable, [&](std::size_t row) { return is_outlier(row); });
    if (usable.empty()) {
      return std::nullopt;
    }
    std::vector<double> figures;
    for (const std::size_t row : usable) {
      figures.push_back(rate_of(plan_.rows[row]).value_or(0));
    }
    const Row& first = plan_.rows[usable.front()];
    CellSample sample{mean(figures), first.outcome.gbps_std, static_cast<double>(figures.size()),
                      static_cast<Count>(outliers)};
    if (figures.size() > 1) {
      sample.deviation = std::max(standard_deviation(figures), sample.deviation.value_or(0));
    } else if (sample.deviation) {
      sample.runs = static_cast<double>(std::max<Count>(first.cell.repeats, 2));
    }
    return sample;
  }

 private:
  const Plan& plan_;
  std::vector<bool> outliers_;
};

/// A side that shows no spread is taken to be as noisy as the other. A run that has become erratic
/// may not excuse itself, so its spread counts only so far beyond the baseline's or the tolerance.
double noise_between(const CellSample& now, const CellSample& before, double tolerance) {
  const double earlier = before.deviation.value_or(now.deviation.value_or(0));
  const double later =
      std::min(now.deviation.value_or(earlier), std::max(kStandardErrors * earlier, tolerance));
  return kStandardErrors * std::sqrt(later * later / now.runs + earlier * earlier / before.runs);
}

struct BaselineCell {
  std::optional<CellSample> sample;
  std::string changes;
  Count cells = 0;  ///< How many of the baseline's cells claim to be this one.
};

Judgement against(const BaselineCell& baseline, const CellSample& now, double gbps,
                  double tolerance_pct) {
  if (!baseline.sample || baseline.cells > 1) {
    return {.verdict = Verdict::unchecked,
            .reason = baseline.cells > 1 ? "the baseline has this cell on several other set-ups"
                                         : "the baseline has no usable figure for this cell"};
  }
  const CellSample& before = *baseline.sample;
  const double change = now.mean - before.mean;
  Judgement judgement{.baseline_gbps = rounded_figure(before.mean),
                      .change_pct = rounded_figure(100 * (gbps / before.mean - 1)),
                      .verdict = Verdict::ok};
  std::vector<std::string> reasons;
  const double tolerance = rounded_figure(before.mean * tolerance_pct / 100);
  if (rounded_figure(std::abs(change)) > tolerance) {
    if (std::abs(change) <= noise_between(now, before, tolerance)) {
      reasons.emplace_back("beyond the tolerance, but within the cell's noise");
    } else {
      judgement.verdict = change < 0 ? Verdict::slow : Verdict::fast;
      reasons.emplace_back(now.deviation || before.deviation
                               ? "the change is beyond the cell's noise"
                               : "one run on each side, so the noise is unknown");
    }
  }
  if (now.outliers + before.outliers > 0) {
    reasons.push_back(fmt::format("outliers left out of the means: {} here, {} in the baseline",
                                  now.outliers, before.outliers));
  }
  if (!baseline.changes.empty()) {
    reasons.push_back(baseline.changes);
  }
  judgement.reason = fmt::to_string(fmt::join(reasons, "; "));
  return judgement;
}

Judgement judge(const MeasuredFile& run, std::size_t index, const Row& row,
                const std::optional<CellSample>& cell, const BaselineCell& baseline,
                double tolerance_pct) {
  const Outcome& outcome = row.outcome;
  const Figure rate = rate_of(row);
  if (!rate) {
    return {.verdict = Verdict::unchecked,
            .reason = outcome.has_failed() ? "the run failed" : "no gbps figure"};
  }
  const double gbps = *rate;
  const CellSample alone{.mean = gbps, .deviation = cell ? cell->deviation : std::nullopt};
  const bool is_in_mean = is_current(outcome) && !run.is_outlier(index);
  Judgement judgement =
      against(baseline, is_in_mean ? cell.value_or(alone) : alone, gbps, tolerance_pct);
  judgement.outlier = run.is_outlier(index);
  if (std::string why = run.broken_ceiling_of(index); !why.empty()) {
    judgement.verdict = Verdict::impossible;
    judgement.reason = std::move(why);
  }
  return judgement;
}

void summarise(Regressions& result, Count missing) {
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(result.rows, verdict,
                              [](const Row& row) { return row.judgement.verdict; });
  };
  const auto failed = std::ranges::count_if(result.rows, &Outcome::has_failed, &Row::outcome);
  const auto old = std::ranges::count_if(result.rows, [](const Row& row) {
    return row.judgement.baseline_gbps &&
           (row.outcome.status == Status::carried_forward || is_waiting(row.outcome));
  });
  const bool compared = std::ranges::any_of(
      result.rows, [](const Row& row) { return row.judgement.baseline_gbps.has_value(); });
  result.found = !compared || count(Verdict::slow) + count(Verdict::impossible) + failed > 0;
  result.summary =
      fmt::format("Against the baseline: {} ok, {} slow, {} fast, {} impossible, {} unchecked\n",
                  count(Verdict::ok), count(Verdict::slow), count(Verdict::fast),
                  count(Verdict::impossible), count(Verdict::unchecked));
  const auto add = [&](std::string_view what, Count number) {
    result.summary += number > 0 ? fmt::format("{}: {}\n", what, number) : "";
  };
  add("Failed to run", failed);
  add("Compared, but not newly measured", old);
  add("Cells that only the baseline has", missing);
  if (!compared) {
    result.summary +=
        "No cell has a figure in both files. If one setting keeps them apart, --set gives both "
        "files the same value.\n";
  }
}

/// Whether some row of `later` is dated after all of `earlier`, which has at least one.
bool is_dated_after(const Plan& later, const Plan& earlier) {
  const auto date_of = [](const Row& row) -> const std::string& { return row.outcome.date; };
  const std::string& last = date_of(*std::ranges::max_element(earlier.rows, {}, date_of));
  return !last.empty() && std::ranges::any_of(later.rows, [&](const Row& row) {
    return date_of(row).substr(0, last.size()) > last;
  });
}

}  // namespace

bool is_baseline(const Plan& second, const Plan& first) {
  const bool is_measured = std::ranges::any_of(second.rows, [](const Row& row) {
    const Outcome& outcome = row.outcome;
    return outcome.source == "hw" || outcome.status == Status::measured ||
           outcome.status == Status::carried_forward || outcome.status == Status::pending;
  });
  if (is_measured && std::ranges::any_of(second.rows, is_prediction, &Row::outcome)) {
    throw InputError("the second file holds both predictions and measurements; keep one kind");
  }
  if (is_measured && std::ranges::all_of(first.rows, is_prediction, &Row::outcome)) {
    throw InputError("the first file holds predictions; name the measured file first");
  }
  return is_measured;
}

Regressions find_regressions(const Plan& measured, const Plan& baseline,
                             std::optional<double> tolerance_pct) {
  const Matching matching(baseline, measured);
  const MeasuredFile earlier(baseline);
  std::vector<BaselineCell> baselines(matching.newer_cells().size());
  Count missing = 0;
  for (std::size_t i = 0; i < matching.older_cells().size(); ++i) {
    const CellRows& rows = matching.older_cells()[i];
    const std::optional<CellSample> sample = earlier.sample_of(rows);
    const std::optional<std::size_t> cell = matching.successor(i);
    if (sample && cell) {
      baselines[*cell] = {sample, in_words(matching.changes(rows.front())),
                          baselines[*cell].cells + 1};
    } else if (sample) {
      ++missing;
    }
  }
  const MeasuredFile run(measured);
  Regressions result{.rows = measured.rows};
  for (std::size_t i = 0; i < baselines.size(); ++i) {
    const std::optional<CellSample> sample = run.sample_of(matching.newer_cells()[i]);
    for (const std::size_t index : matching.newer_cells()[i]) {
      Row& row = result.rows[index];
      row.judgement = judge(run, index, row, sample, baselines[i],
                            tolerance_pct.value_or(kDefaultTolerancePct));
    }
  }
  summarise(result, missing);
  if (is_dated_after(baseline, measured)) {
    result.summary +=
        "The baseline is the newer file, so a loss shows as `fast`. Name the newer file first.\n";
  }
  return result;
}

}  // namespace wiretwin
