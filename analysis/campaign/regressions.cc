#include "analysis/campaign/regressions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "analysis/campaign/dates.h"
#include "analysis/campaign/matching.h"
#include "analysis/compare.h"
#include "analysis/outliers.h"
#include "analysis/print_outs.h"
#include "analysis/statistics.h"

namespace wiretwin {
namespace {

constexpr double kStandardErrors = 3;
/// A stream's latency is mostly queueing, and a tail rests on few samples, so both vary widely.
constexpr double kStreamLatencyPct = 25;
constexpr double kTailLatencyPct = 50;
/// In points. A loss is new once it passes this, and may double until it has grown by the second.
constexpr double kLeastLoss = 0.01;
constexpr double kLossAllowance = 1;
constexpr std::size_t kMostMissingNamed = 8;

/// A cell's figure in one file.
struct CellSample {
  double mean = 0;
  std::optional<double> deviation;  ///< Of one run.
  double runs = 1;
  Count outliers = 0;
};

/// Its figures of each kind.
struct CellSamples {
  bool is_usable() const { return rate || median_latency; }

  std::optional<CellSample> rate;
  std::optional<CellSample> loss;
  std::optional<CellSample> median_latency;
  std::optional<CellSample> tail_latency;
};

class MeasuredFile {
 public:
  explicit MeasuredFile(const Plan& plan) : plan_(plan), outliers_(find_outliers(plan.rows)) {}

  bool is_outlier(std::size_t row) const { return outliers_[row]; }

  std::string broken_ceiling_of(std::size_t row) const {
    // A ceiling that rests on an import's guess proves nothing.
    const auto is_guessed = [&](const char* name) { return is_assumed(plan_.rows[row], name); };
    return std::ranges::any_of(std::array{"platform", "link_gbps", "rails"}, is_guessed)
               ? ""
               : impossibility(plan_.setups[row], plan_.rows[row]);
  }

  CellSamples samples_of(const CellRows& cell) const {
    CellRows usable;
    std::ranges::copy_if(cell, std::back_inserter(usable), [&](std::size_t index) {
      const Row& row = plan_.rows[index];
      return speed_of(row, basis_of(row)) > 0 && !row.outcome.has_failed() &&
             !is_waiting(row.outcome) && broken_ceiling_of(index).empty();
    });
    const auto outliers = std::erase_if(usable, [&](std::size_t row) { return is_outlier(row); });
    CellSamples samples = samples_among(usable);
    if (samples.rate) {
      samples.rate->outliers = static_cast<Count>(outliers);
    }
    return samples;
  }

  CellSamples samples_among(const CellRows& rows) const {
    CellSamples samples{sample_of(rows, [](const Row& row) { return rate_of(row); }),
                        sample_of(rows, [](const Row& row) { return row.outcome.loss_pct; }),
                        sample_of(rows, [](const Row& row) { return row.outcome.latency_p50_us; }),
                        sample_of(rows, [](const Row& row) { return row.outcome.latency_p99_us; })};
    if (samples.rate && plan_.rows[rows.front()].outcome.gbps_std) {
      const Row& first = plan_.rows[rows.front()];
      CellSample& rate = *samples.rate;
      rate.deviation = std::max(rate.deviation, first.outcome.gbps_std);
      rate.runs =
          rate.runs > 1 ? rate.runs : static_cast<double>(std::max<Count>(first.cell.repeats, 2));
    }
    return samples;
  }

 private:
  std::optional<CellSample> sample_of(const CellRows& rows, Figure (*read)(const Row&)) const {
    std::vector<double> figures;
    for (const std::size_t row : rows) {
      if (const Figure figure = read(plan_.rows[row])) {
        figures.push_back(*figure);
      }
    }
    if (figures.empty()) {
      return std::nullopt;
    }
    return CellSample{mean(figures),
                      figures.size() > 1 ? Figure(standard_deviation(figures)) : std::nullopt,
                      static_cast<double>(figures.size())};
  }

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
  CellSamples samples;
  std::string changes;
  Count cells = 0;  ///< How many of the baseline's cells claim to be this one.
};

using Reasons = std::vector<std::string>;

Verdict verdict_on_rate(const CellSample& now, const CellSample& before, double tolerance_pct,
                        Reasons& reasons) {
  Verdict verdict = Verdict::ok;
  const double change = now.mean - before.mean;
  const double tolerance = rounded_figure(before.mean * tolerance_pct / 100);
  if (rounded_figure(std::abs(change)) > tolerance) {
    if (std::abs(change) <= noise_between(now, before, tolerance)) {
      reasons.emplace_back("beyond the tolerance, but within the cell's noise");
    } else {
      verdict = change < 0 ? Verdict::slow : Verdict::fast;
      reasons.emplace_back(now.deviation || before.deviation
                               ? "the change is beyond the cell's noise"
                               : "one run on each side, so the noise is unknown");
    }
  }
  if (now.outliers + before.outliers > 0) {
    reasons.push_back(fmt::format("outliers left out of the means: {} here, {} in the baseline",
                                  now.outliers, before.outliers));
  }
  return verdict;
}

/// The loss and the latencies that have grown by more than is allowed, and more than their noise.
Reasons what_has_grown(const Row& row, const CellSamples& now, const CellSamples& before,
                       double tolerance_pct) {
  Reasons grown;
  const auto check = [&](std::string_view column, std::optional<CellSample> CellSamples::* member,
                         double allowed_pct, double least) {
    const std::optional<CellSample>& later = now.*member;
    const std::optional<CellSample>& earlier = before.*member;
    if (!later || !earlier) {
      return;
    }
    const double allowed =
        std::max(least, earlier->mean * std::max(allowed_pct, tolerance_pct) / 100);
    if (rounded_figure(later->mean - earlier->mean) >
        rounded_figure(std::max(allowed, noise_between(*later, *earlier, allowed)))) {
      grown.push_back(fmt::format("{} rose from {:g} to {:g}", column, earlier->mean, later->mean));
    }
  };
  const bool is_stream = now.rate && !row.cell.is_ping_pong();
  check("loss_pct", &CellSamples::loss, 0,
        std::clamp(before.loss ? before.loss->mean : 0, kLeastLoss, kLossAllowance));
  check("latency_p50_us", &CellSamples::median_latency, is_stream ? kStreamLatencyPct : 0, 0);
  check("latency_p99_us", &CellSamples::tail_latency, kTailLatencyPct, 0);
  return grown;
}

Judgement against(const BaselineCell& baseline, const CellSamples& now, const Row& row,
                  double tolerance_pct) {
  const CellSamples& before = baseline.samples;
  const bool shares_a_figure =
      (now.rate && before.rate) || (now.median_latency && before.median_latency);
  if (!shares_a_figure || baseline.cells > 1) {
    return {.verdict = Verdict::unchecked,
            .reason = baseline.cells > 1 ? "the baseline has this cell on several other set-ups"
                                         : "the baseline has no current figure for this cell"};
  }
  Reasons reasons = what_has_grown(row, now, before, tolerance_pct);
  const bool has_grown = !reasons.empty();
  Judgement judgement{.verdict = Verdict::ok};
  if (const Figure rate = rate_of(row); rate && now.rate && before.rate) {
    judgement = {.baseline_gbps = rounded_figure(before.rate->mean),
                 .change_pct = rounded_figure(100 * (*rate / before.rate->mean - 1)),
                 .verdict = verdict_on_rate(*now.rate, *before.rate, tolerance_pct, reasons)};
  }
  if (has_grown) {
    judgement.verdict = Verdict::slow;
  }
  if (!baseline.changes.empty()) {
    reasons.push_back(baseline.changes);
  }
  judgement.reason = fmt::to_string(fmt::join(reasons, "; "));
  return judgement;
}

Judgement judge(const MeasuredFile& run, std::size_t index, const Row& row, const CellSamples& cell,
                const BaselineCell& baseline, double tolerance_pct) {
  const Outcome& outcome = row.outcome;
  if (!speed_of(row, basis_of(row))) {
    return {.verdict = Verdict::unchecked,
            .reason = outcome.has_failed() ? "the run failed" : "no gbps figure"};
  }
  if (is_waiting(outcome)) {
    return {.verdict = Verdict::unchecked,
            .reason = "its figure is stale, and waits for a new run"};
  }
  CellSamples alone = run.samples_among({index});
  if (alone.rate) {
    alone.rate = {.mean = alone.rate->mean,
                  .deviation = cell.rate ? cell.rate->deviation : std::nullopt};
  }
  const bool is_in_mean = is_current(outcome) && !run.is_outlier(index) && cell.is_usable() &&
                          (cell.rate || !alone.rate);
  Judgement judgement = against(baseline, is_in_mean ? cell : alone, row, tolerance_pct);
  judgement.outlier = run.is_outlier(index);
  if (std::string why = run.broken_ceiling_of(index); !why.empty()) {
    judgement.verdict = Verdict::impossible;
    judgement.reason = std::move(why);
  }
  return judgement;
}

/// `missing` holds the number of each cell's first row in the baseline.
void summarise(Regressions& result, std::span<const std::size_t> missing) {
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(result.rows, verdict,
                              [](const Row& row) { return row.judgement.verdict; });
  };
  const auto failed = std::ranges::count_if(result.rows, &Outcome::has_failed, &Row::outcome);
  const auto old = std::ranges::count_if(result.rows, [](const Row& row) {
    return row.judgement.baseline_gbps && row.outcome.status == Status::carried_forward;
  });
  const bool compared = count(Verdict::unchecked) < std::ssize(result.rows);
  result.found = !compared || !missing.empty() ||
                 count(Verdict::slow) + count(Verdict::impossible) + failed > 0;
  result.summary =
      fmt::format("Against the baseline: {} ok, {} slow, {} fast, {} impossible, {} unchecked\n",
                  count(Verdict::ok), count(Verdict::slow), count(Verdict::fast),
                  count(Verdict::impossible), count(Verdict::unchecked));
  const auto add = [&](std::string_view what, Count number) {
    result.summary += number > 0 ? fmt::format("{}: {}\n", what, number) : "";
  };
  add("Failed to run", failed);
  add("Compared, but not newly measured", old);
  if (!missing.empty()) {
    result.summary +=
        fmt::format("Missing cells, which only the baseline has: {} (its row{} {}{})\n",
                    missing.size(), missing.size() > 1 ? "s" : "",
                    fmt::join(missing.first(std::min(missing.size(), kMostMissingNamed)), ", "),
                    missing.size() > kMostMissingNamed ? " and more" : "");
  }
  if (!compared) {
    result.summary +=
        "No cell has a figure in both files. If one setting keeps them apart, --set gives both "
        "files the same value.\n";
  }
}

std::string latest_date(const Plan& file) {
  const FileDates dates(file);
  std::string latest;
  for (const Row& row : file.rows) {
    latest = std::max(latest, dates.sortable(row.outcome.date));
  }
  return latest;
}

bool is_dated_after(const Plan& later, const Plan& earlier) {
  const std::string last = latest_date(earlier);
  return !last.empty() && latest_date(later).substr(0, last.size()) > last;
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
  std::vector<std::size_t> missing;
  for (std::size_t i = 0; i < matching.older_cells().size(); ++i) {
    const CellRows& rows = matching.older_cells()[i];
    const CellSamples samples = earlier.samples_of(rows);
    const std::optional<std::size_t> cell = matching.successor(i);
    if (samples.is_usable() && cell) {
      baselines[*cell] = {samples, in_words(matching.changes(rows.front())),
                          baselines[*cell].cells + 1};
    } else if (samples.is_usable()) {
      missing.push_back(rows.front() + 1);
    }
  }
  const MeasuredFile run(measured);
  Regressions result{.rows = measured.rows};
  for (std::size_t i = 0; i < baselines.size(); ++i) {
    const CellSamples samples = run.samples_of(matching.newer_cells()[i]);
    for (const std::size_t index : matching.newer_cells()[i]) {
      Row& row = result.rows[index];
      row.judgement = judge(run, index, row, samples, baselines[i],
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
