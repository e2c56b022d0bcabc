#include "analysis/diagnose/assessment.h"

#include <fmt/format.h>

#include <map>

#include "analysis/compare.h"
#include "analysis/diagnose/readings.h"
#include "analysis/print_outs.h"

namespace wiretwin {
namespace diagnosing {
namespace {

/// A link that came up slow is filled to within this share, and a slow machine seldom by chance.
constexpr double kExactFill = 0.015;
constexpr double kUnknownMtu = 0.04;
constexpr double kHeavyLossPct = 10;

/// An interval on a measured row says nothing of the model, so only its repeats' spread is kept.
Symptoms measured_symptoms(const Row& row) {
  Symptoms symptoms = symptoms_of(row, basis_of(row));
  symptoms.sigma_below = symptoms.sigma_above =
      symptoms.basis == Basis::rate ? row.outcome.gbps_std.value_or(0) / symptoms.speed : 0;
  // A healthy link gives this much less at the other usual MTU.
  if (is_print_out(row) && is_assumed(row, "mtu") && !was_printed(row, "mtu")) {
    symptoms.sigma_below = std::max(symptoms.sigma_below, kUnknownMtu);
  }
  return symptoms;
}

void call_slow(Judgement& judgement, std::string reason) {
  judgement.verdict = Verdict::slow;
  judgement.reason = std::move(reason);
}

/// A link of half the rate costs a PCIe rail too little to be a finding by its size alone.
void look_for_slow_link(Measurement& measurement, Judgement& judgement) {
  const Row& row = measurement.row;
  if (judgement.verdict != Verdict::ok || !is_print_out(row) || row.cell.is_collective() ||
      row.cell.transport != Transport::roce || measurement.measured.basis != Basis::rate ||
      row.cell.payload < kibibytes(32) || find_note(row, Note::Kind::beside_others) != nullptr ||
      gap(measurement.predicted.speed, measurement.measured.speed) < 2 * kNoiseReach) {
    return;
  }
  if (const auto link = link_filled(measurement.setup, measurement.measured.speed, kExactFill);
      link && *link < row.cell.link) {
    measurement.is_off = true;
    call_slow(judgement, fmt::format("this is just what a {} Gb/s link carries", link->in_gbps()));
  }
}

/// A fair rate at the receiver says nothing of how much was sent for it.
void look_for_loss(Measurement& measurement, Judgement& judgement) {
  const double lost = measurement.measured.loss_pct.value_or(0);
  if (judgement.verdict == Verdict::ok && is_print_out(measurement.row) && lost >= kHeavyLossPct &&
      !measurement.predicted.is_lossy()) {
    measurement.is_off = true;
    call_slow(judgement, fmt::format("it lost {:.0f}%, and the model loses nothing", lost));
  }
}

void look_for_stated_fault(Measurement& measurement, Judgement& judgement,
                           SimulationCache& trials) {
  if (measurement.row.outcome.status == Status::predicted) {
    return;
  }
  measurement.stated_fault = find_remedy(measurement, true, trials);
  if (const std::optional<Remedy>& remedy = measurement.stated_fault;
      remedy && !measurement.is_off) {
    call_slow(judgement, fmt::format("the model expects no more as it was run, but {} with {}",
                                     remedy->cured.figure_with_unit(), text_of(remedy->changes)));
  }
}

/// `prediction` may be null.
Assessment assessment_of(Row& row, const Setup& setup, const Row* prediction,
                         SimulationCache& trials, std::optional<double> tolerance_pct) {
  if (const std::optional<ReadOff> reading = read_off(row)) {
    if (!is_finding(row) ||
        (reading->verdict == Verdict::impossible && row.judgement.verdict != Verdict::impossible)) {
      row.judgement.verdict = reading->verdict;
      row.judgement.reason = reading->diagnosis.cause;
    }
    return {.reading = reading->diagnosis};
  }
  const Basis basis = basis_of(row);
  if (prediction == nullptr || !row.judgement.error_pct || !speed_of(*prediction, basis)) {
    return {};
  }
  Measurement measurement{row,
                          setup,
                          measured_symptoms(row),
                          symptoms_of(*prediction, basis),
                          tolerance_pct ? *tolerance_pct / 100 : kNoiseReach,
                          is_finding(row)};
  // A tolerance is the user's own test.
  if (!tolerance_pct) {
    look_for_slow_link(measurement, row.judgement);
    look_for_loss(measurement, row.judgement);
    look_for_stated_fault(measurement, row.judgement, trials);
  }
  return {.measurement = std::move(measurement)};
}

}  // namespace

void assess_each(Plan& measured, std::span<const Row> predicted, SimulationCache& trials,
                 std::optional<double> tolerance_pct, const std::function<void(Assessment)>& take) {
  std::map<std::string, const Row*> predictions;
  for (const Row& row : predicted) {
    predictions[identity(row.cell)] = &row;
  }
  compare_in_place(measured, predicted, tolerance_pct);
  for (std::size_t i = 0; i < measured.rows.size(); ++i) {
    Row& row = measured.rows[i];
    const auto found = predictions.find(identity(row.cell));
    take(assessment_of(row, measured.setups[i],
                       found == predictions.end() ? nullptr : found->second, trials,
                       tolerance_pct));
  }
}

}  // namespace diagnosing

void assess_in_place(Plan& measured, std::span<const Row> predicted, const Backend& backend,
                     std::optional<double> tolerance_pct) {
  diagnosing::SimulationCache trials(backend);
  diagnosing::assess_each(measured, predicted, trials, tolerance_pct,
                          [](const diagnosing::Assessment& /*unwanted*/) {});
}

std::vector<Row> assess(const Plan& measured, std::span<const Row> predicted,
                        const Backend& backend, std::optional<double> tolerance_pct) {
  Plan judged = measured;
  assess_in_place(judged, predicted, backend, tolerance_pct);
  return std::move(judged.rows);
}

}  // namespace wiretwin
