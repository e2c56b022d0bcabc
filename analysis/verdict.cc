#include "analysis/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "analysis/print_outs.h"
#include "analysis/size_sweeps.h"

namespace wiretwin {
namespace {

/// Errors on cells left out of a fit have long tails, like Student's t with four degrees of
/// freedom. This is its 95th percentile, where an interval ends.
constexpr double kIntervalEnd = 2.132;
/// Of the logarithm of a speed: no two runs agree better.
constexpr double kRunToRun = 0.01;
/// Benjamini and Hochberg's limit on the share of findings that are false.
constexpr double kFalseShare = 0.05;
/// However many cells there are, a gap this rare is a finding.
constexpr double kAlwaysRare = 0.001;
/// And so is one of this factor, if it is outside the interval.
constexpr double kAlwaysLarge = 1.8;

// The least factors that matter. A print-out's machine and versions are less well known, and a
// pacer's rate is exact.
constexpr double kMatters = 1.1;
constexpr double kMattersInPrintOut = 1.15;
constexpr double kMattersWhenPaced = 1.04;

constexpr std::size_t kWidestDip = 6;
constexpr std::size_t kWidestLastDip = 2;
/// How much slower than the model a healthy machine's small messages may be.
constexpr double kSmallMessageRange = 3;
constexpr double kRecovery = 1.4;

double rarest_finding(std::span<const std::optional<Deviation>> deviations) {
  std::vector<double> chances;
  for (const std::optional<Deviation>& deviation : deviations) {
    if (deviation) {
      chances.push_back(deviation->chance());
    }
  }
  std::ranges::sort(chances);
  double cutoff = kAlwaysRare;
  for (std::size_t i = 0; i < chances.size(); ++i) {
    const double limit =
        kFalseShare * static_cast<double>(i + 1) / static_cast<double>(chances.size());
    cutoff = chances[i] <= limit ? std::max(cutoff, limit) : cutoff;
  }
  return cutoff;
}

bool is_telling(const Deviation& deviation, double cutoff) {
  const double size = std::abs(deviation.gap);
  return !deviation.is_inside() && size >= deviation.least_that_matters &&
         (deviation.chance() <= cutoff || size >= std::log(kAlwaysLarge));
}

void judge_alone(const Deviation& deviation, double cutoff, Judgement& judgement) {
  if (is_telling(deviation, cutoff)) {
    judgement.verdict = deviation.gap < 0 ? Verdict::slow : Verdict::fast;
  } else if (deviation.reach_below > std::numbers::ln2) {
    judgement.verdict = Verdict::unchecked;
    judgement.reason = "the model is too unsure of this cell to catch even a loss of half";
  } else {
    judgement.verdict = Verdict::ok;
    if (!deviation.is_inside()) {
      judgement.reason = std::abs(deviation.gap) < deviation.least_that_matters
                             ? "outside the interval, but by too little to matter"
                             : "outside the interval, but no further than some healthy cells lie";
    }
  }
}

/// Takes back the findings that the rest of a sweep shows to be no fault of the machine.
class SweepReview {
 public:
  SweepReview(std::span<Row> rows, std::span<const std::optional<Deviation>> deviations,
              SizeSweep sweep)
      : rows_(rows), deviations_(deviations), sweep_(std::move(sweep)) {
    std::erase_if(sweep_, [&](std::size_t row) { return !deviations[row]; });
  }

  void run() {
    if (sweep_.empty()) {
      return;
    }
    const bool is_paste = is_print_out(row(0));
    for (std::size_t at = 0; is_paste && at < sweep_.size(); ++at) {
      review_print_out(at);
    }
    if (is_paste || (row(0).cell.is_collective() && !row(0).cell.is_llm_step())) {
      excuse_dips(is_paste);
    }
  }

 private:
  Row& row(std::size_t at) const { return rows_[sweep_[at]]; }
  Deviation deviation(std::size_t at) const {
    return deviations_[sweep_[at]].value_or(Deviation{});
  }
  bool is_slow(std::size_t at) const { return row(at).judgement.verdict == Verdict::slow; }

  /// An excuse is no promise that so large a gap is right.
  void excuse(std::size_t at, std::string reason) const {
    Judgement& judgement = row(at).judgement;
    judgement.verdict =
        std::abs(deviation(at).gap) < std::numbers::ln2 ? Verdict::ok : Verdict::unchecked;
    judgement.reason = std::move(reason);
  }

  bool is_cold_start(std::size_t at) const {
    return at == 0 && recovered_in_place(row(0)) &&
           (sweep_.size() == 1 || row(0).cell.payload >= mebibytes(1));
  }

  /// The model has such dips too, where the library changes its protocol.
  bool outlasts_next_size(std::size_t at) const {
    return at + 1 < sweep_.size() && row(at).cell.payload >= kibibytes(64) &&
           row(at + 1).cell.payload > row(at).cell.payload && row(at + 1).outcome.time_us &&
           row(at).outcome.time_us > kRecovery * row(at + 1).outcome.time_us.value_or(0);
  }

  void review_print_out(std::size_t at) const {
    const Row& own = row(at);
    const bool is_small = own.cell.is_collective() ? own.cell.payload < mebibytes(1)
                                                   : own.cell.transport == Transport::roce &&
                                                         basis_of(own) == Basis::rate &&
                                                         own.cell.payload <= kibibytes(8);
    if (own.judgement.verdict == Verdict::fast &&
        stage_named(own.judgement.predicted_bottleneck) != Stage::pacer) {
      excuse(at, "faster than the model, which is no fault of the machine");
    } else if (own.judgement.verdict == Verdict::ok && outlasts_next_size(at)) {
      row(at).judgement.reason = fmt::format("{}: the next size takes less time", kDip);
    } else if (!is_slow(at) || is_cold_start(at)) {
      return;
    } else if (recovered_in_place(own)) {
      excuse(at, fmt::format("{}: in place, the same size ran at full speed", kDip));
    } else if (is_small && deviation(at).gap > -std::log(kSmallMessageRange)) {
      excuse(at,
             "healthy machines differ this much in small messages, by their cores and versions");
    }
  }

  /// Whether the slow rows from `first` to before `end` lie among healthy ones.
  bool is_dip(std::size_t first, std::size_t end, bool is_paste) const {
    std::set<Bytes> sizes;
    for (std::size_t at = first; at < end; ++at) {
      sizes.insert(row(at).cell.payload);
      if (row(at).outcome.rnr_retries > 0 || row(at).outcome.loss_pct > 0 || is_cold_start(at)) {
        return false;
      }
    }
    if (end == sweep_.size()) {
      return is_paste && sizes.size() <= kWidestLastDip && first > kWidestLastDip &&
             deviation(first - 1).is_inside() && basis_of(row(0)) == Basis::rate &&
             rate_of(row(first - 1)) > kMattersInPrintOut * rate_of(row(first)).value_or(0);
    }
    const std::size_t last = sweep_.size() - 1;
    return sizes.size() <= kWidestDip && row(last).cell.payload > *sizes.rbegin() &&
           row(last).judgement.verdict == Verdict::ok &&
           (is_paste || deviation(last).gap >= -deviation(last).reach_below) &&
           (first > 0 || basis_of(row(0)) == Basis::rate);
  }

  void excuse_dips(bool is_paste) const {
    for (std::size_t end = sweep_.size(); end > 0;) {
      std::size_t first = end;
      while (first > 0 && is_slow(first - 1)) {
        --first;
      }
      if (first < end && is_dip(first, end, is_paste)) {
        for (std::size_t at = first; at < end; ++at) {
          excuse(at, fmt::format("{} at {}, in a sweep whose other sizes are healthy", kDip,
                                 end - first > 1 ? "a few sizes" : "one size"));
        }
      }
      end = std::min(first, end - 1);
    }
  }

  std::span<Row> rows_;
  std::span<const std::optional<Deviation>> deviations_;
  SizeSweep sweep_;
};

}  // namespace

double Deviation::chance() const {
  const double scale = std::hypot((gap < 0 ? reach_below : reach_above) / kIntervalEnd, kRunToRun);
  const double x = std::sin(std::atan(std::abs(gap) / scale / 2));
  return 1 - 1.5 * x * (1 - x * x / 3);
}

bool Deviation::is_telling_alone() const { return is_telling(*this, kFalseShare); }

double least_that_matters(const Row& measured, Stage limit) {
  if (limit == Stage::pacer && !is_assumed(measured, "target_gbps")) {
    return std::log(kMattersWhenPaced);
  }
  return std::log(is_print_out(measured) ? kMattersInPrintOut : kMatters);
}

void give_verdicts(std::span<Row> rows, std::span<const std::optional<Deviation>> deviations) {
  const double cutoff = rarest_finding(deviations);
  bool may_excuse = false;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (const std::optional<Deviation>& deviation = deviations[i]) {
      judge_alone(*deviation, cutoff, rows[i].judgement);
      may_excuse |= is_print_out(rows[i]) || rows[i].cell.is_collective();
    }
  }
  for (SizeSweep& sweep : may_excuse ? size_sweeps(rows) : std::vector<SizeSweep>{}) {
    SweepReview(rows, deviations, std::move(sweep)).run();
  }
}

bool recovered_in_place(const Row& row) {
  const double in_place = in_place_rate(row).value_or(0);
  const double longest_us =
      std::max(row.judgement.predicted_time_us_high.value_or(0),
               kMattersInPrintOut * row.judgement.predicted_time_us.value_or(0));
  return in_place > kRecovery * rate_of(row).value_or(0) &&
         row.cell.payload.bits() / in_place / 1e3 <= longest_us;
}

}  // namespace wiretwin
