#include "analysis/diagnose/diagnose.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <map>
#include <mutex>

#include "analysis/compare.h"
#include "analysis/diagnose/evidence.h"
#include "analysis/diagnose/readings.h"

namespace wiretwin {
namespace diagnosing {
namespace {

/// A remedy is worth naming if it gains this factor.
constexpr double kWorthwhileGain = 1.1;
/// The odds of a sound machine, on the scale of the faults' `odds`.
constexpr double kSoundOdds = 20;
/// A suspect this many times less likely than the first is left out.
constexpr double kOutsiderOdds = 50;
constexpr std::size_t kMostNamed = 3;

struct RankedDiagnosis {
  Diagnosis diagnosis;
  std::vector<std::string> suspects;
};

/// A costly setting that the row states, and the rate without it.
struct Remedy {
  Suspect suspect;
  std::string gain;
};

std::optional<Remedy> find_remedy(const Measurement& measurement, SimulationCache& trials) {
  for (const Fault& remedy : fault_book().remedies) {
    if (!remedy.limited_by.empty() &&
        std::ranges::count(remedy.limited_by, measurement.predicted.bottleneck) == 0) {
      continue;
    }
    for (const Changes& changes : remedy.variants(measurement.setup)) {
      const std::optional<Symptoms> cured =
          trials.run(measurement.setup, changes, measurement.measured.basis);
      if (cured && cured->speed > kWorthwhileGain * std::max(measurement.measured.speed,
                                                             measurement.predicted.speed)) {
        const std::string& name = changes.front().name;
        return Remedy{{.fault = &remedy,
                       .blamed = {{name, variable_named(name).read(measurement.setup)}},
                       .simulated = measurement.predicted,
                       .weight = remedy.odds * likelihood(measurement.predicted,
                                                          measurement.measured, remedy.spread)},
                      fmt::format("With {} it gives {}.", text_of(changes), cured->figure())};
      }
    }
  }
  return std::nullopt;
}

class RowDiagnoser {
 public:
  RowDiagnoser(std::span<const Measurement> measurements, std::size_t index,
               SimulationCache& trials)
      : measurements_(measurements),
        index_(index),
        measurement_(measurements[index]),
        trials_(trials) {}

  RankedDiagnosis run() {
    remedy_ = find_remedy(measurement_, trials_);
    gather_suspects();
    RankedDiagnosis finding;
    if (has_culprit()) {
      finding.diagnosis = blame_first();
    } else if (measurement_.disagrees()) {
      finding.diagnosis = without_suspect();
    } else {
      finding.diagnosis = remarks_on_health();
    }
    account_for_loss(finding.diagnosis);
    add_library_advice(finding.diagnosis);
    add_next_limit(finding.diagnosis);
    for (const Suspect& suspect : suspects_) {
      finding.suspects.push_back(suspect.fault->name);
    }
    return finding;
  }

 private:
  bool is_impossible() const { return measurement_.row.judgement.verdict == Verdict::impossible; }

  bool states_a_fault() const {
    return remedy_ && remedy_->suspect.fault->is_fault &&
           (!measurement_.disagrees() ||
            measurement_.measured.speed > measurement_.predicted.speed ||
            reproduces(measurement_.predicted, measurement_.measured,
                       remedy_->suspect.fault->spread));
  }

  void gather_suspects() {
    // Inside a wide interval a fault may hide, but only one that is slower is worth the search.
    if (measurement_.disagrees() ||
        (gap(measurement_.predicted.speed, measurement_.measured.speed) >
             1.5 * measurement_.noise_reach &&
         !states_a_fault())) {
      suspects_ = find_suspects(measurement_, trials_);
    }
    if (remedy_ && states_a_fault()) {
      suspects_.push_back(remedy_->suspect);
    }
    if (suspects_.empty() && !measurement_.disagrees()) {
      return;
    }
    neighbours_ = neighbours_of(measurements_, index_);
    rank(suspects_, neighbours_, trials_);
    if (!bytes_not_packets(measurement_, neighbours_).empty()) {
      std::erase_if(suspects_, [](const Suspect& suspect) {
        return suspect.contradicted > suspect.explained && !suspect.limits_bytes();
      });
    }
    if (suspects_.empty()) {
      return;
    }
    suspects_.resize(std::min(suspects_.size(), kMostNamed));
    const double least = suspects_.front().weight / kOutsiderOdds;
    std::erase_if(suspects_, [&](const Suspect& suspect) { return suspect.weight < least; });
  }

  bool has_culprit() const {
    return !suspects_.empty() &&
           (measurement_.disagrees() || states_a_fault() ||
            suspects_.front().weight >
                kSoundOdds * likelihood(measurement_.predicted, measurement_.measured, 0));
  }

  Diagnosis blame_first() {
    const Suspect& first = suspects_.front();
    Diagnosis diagnosis = first.fault->words;
    diagnosis.cause = first.cause();
    diagnosis.evidence = standing_of(measurement_);
    append(diagnosis.evidence, remedy_ && first.fault->is_fault
                                   ? remedy_->gain
                                   : evidence_for(first, measurement_, neighbours_));
    if (suspects_.size() > 1) {
      diagnosis.other_causes = listed(std::span(suspects_).subspan(1));
      append(diagnosis.other_causes, telling_apart(first, suspects_[1], measurement_, trials_));
    }
    return diagnosis;
  }

  /// Datagrams that no counter places elsewhere die there: the kernel has no other queue as short.
  bool overflows_socket() const {
    const DropPlace place = measurement_.measured.drop_place;
    return measurement_.row.cell.transport == Transport::udp && measurement_.measured.is_lossy() &&
           (place == DropPlace::socket || place == DropPlace::unknown);
  }

  Diagnosis without_suspect() const {
    const std::string on_bytes = bytes_not_packets(measurement_, neighbours_);
    const char* reading = on_bytes.empty() ? "none_fits" : "byte_limit";
    reading = measurement_.measured.basis == Basis::latency &&
                      measurement_.measured.speed < measurement_.predicted.speed
                  ? "slow_latency"
                  : reading;
    reading = overflows_socket() ? "socket_overflow" : reading;
    Diagnosis diagnosis = fault_book().readings.at(is_impossible() ? "impossible" : reading);
    diagnosis.evidence = standing_of(measurement_);
    append(diagnosis.evidence, on_bytes);
    append(diagnosis.evidence, "No single known fault gives that in the simulator.");
    return diagnosis;
  }

  Diagnosis remarks_on_health() const {
    Diagnosis diagnosis;
    std::string remarks;
    if (measurement_.row.judgement.verdict != Verdict::ok) {
      remarks = "A difference this small can be noise or a timing error; repeat it for longer.";
    }
    if (is_impossible()) {
      diagnosis = fault_book().readings.at("impossible");
      diagnosis.cause.clear();
    }
    if (!suspects_.empty()) {
      append(remarks, "That is within the model's doubt, which could also hide a fault.");
      diagnosis.other_causes = listed(suspects_);
    }
    if (remedy_) {
      const Suspect& limit = remedy_->suspect;
      append(remarks, fmt::format("{}. {}", limit.cause(), remedy_->gain));
      diagnosis.confirm = limit.fault->words.confirm;
      diagnosis.fix = limit.fault->words.fix;
    }
    if (!remarks.empty()) {
      diagnosis.evidence = standing_of(measurement_) + " " + remarks;
    }
    return diagnosis;
  }

  /// A library's build can slow a collective by any amount, so no rate rules it out.
  void add_library_advice(Diagnosis& diagnosis) const {
    const std::string& advice = fault_book().readings.at("slow_library").fix;
    if (measurement_.row.cell.is_collective() && measurement_.setup.software.collective.on_gpu &&
        !diagnosis.cause.empty() && measurement_.measured.speed < measurement_.predicted.speed &&
        diagnosis.fix != advice) {
      diagnosis.fix += ". If RDMA alone is healthy, suspect the library. " + advice;
    }
  }

  /// Mending a slow cell's fault leaves it at the limit that its own settings give.
  void add_next_limit(Diagnosis& diagnosis) const {
    if (remedy_ && !remedy_->suspect.fault->is_fault && !diagnosis.cause.empty() &&
        measurement_.measured.speed < measurement_.predicted.speed) {
      append(diagnosis.evidence,
             fmt::format("Even a sound machine stops at {} ({}). {}",
                         measurement_.predicted.figure(), remedy_->suspect.cause(), remedy_->gain));
      diagnosis.fix += ". " + remedy_->suspect.fault->words.fix;
    }
  }

  void account_for_loss(Diagnosis& diagnosis) const {
    const Symptoms& measured = measurement_.measured;
    if (!measured.is_lossy() || measured.basis == Basis::latency) {
      return;
    }
    const bool has_fault = has_culprit();
    const Symptoms& simulated = has_fault ? suspects_.front().simulated : measurement_.predicted;
    if (diagnosis.evidence.empty()) {
      diagnosis.evidence = standing_of(measurement_);
    }
    std::string place = "and the row has no counters to say where";
    if (measured.drop_place != DropPlace::unknown) {
      place = fmt::format("most of it at {}", name_of(measured.drop_place));
    } else if (simulated.is_lossy()) {
      place = fmt::format("which the model puts at {}", name_of(simulated.drop_place));
    }
    append(diagnosis.evidence,
           fmt::format("It lost {:.1f}%, {}.", measured.loss_pct.value_or(0), place));
    const bool dies_earlier = measured.drop_place == DropPlace::unknown && has_fault &&
                              simulated.drop_place != DropPlace::socket;
    if (overflows_socket() && !dies_earlier) {
      account_for_overflow(diagnosis, has_fault ? suspects_.front().changes : Changes{});
    }
  }

  void account_for_overflow(Diagnosis& diagnosis, const Changes& changes) const {
    const Setup setup = with_changes(measurement_.setup, changes);
    append(diagnosis.evidence,
           fmt::format("The socket buffer overflows; {} {} B.",
                       setup.is_stated("socket_buffer_bytes") ? "the kernel granted"
                                                              : "it is assumed to hold",
                       setup.cell.socket_buffer.count()));
    const bool is_modelled = has_culprit() || !measurement_.disagrees();
    if (const Figure loss_free =
            is_modelled ? trials_.loss_free_gbps(measurement_.setup, changes) : std::nullopt) {
      append(diagnosis.evidence, fmt::format("The highest loss-free rate is {} Gb/s in the model.",
                                             rounded(*loss_free)));
    } else {
      append(diagnosis.evidence,
             fmt::format("Expect the highest loss-free rate near the {} Gb/s that arrived; "
                         "`wiretwin measure --loss-free` finds it.",
                         rounded(measurement_.measured.speed)));
    }
    if (diagnosis.fix.empty()) {
      const Diagnosis& words = fault_book().readings.at("socket_overflow");
      diagnosis.confirm = words.confirm;
      diagnosis.fix = words.fix;
    }
  }

  std::span<const Measurement> measurements_;
  std::size_t index_;
  const Measurement& measurement_;
  SimulationCache& trials_;
  std::optional<Remedy> remedy_;
  std::vector<const Measurement*> neighbours_;
  std::vector<Suspect> suspects_;
};

std::vector<RankedDiagnosis> examine_all(std::span<const Measurement> measurements,
                                         const Backend& backend, const RunOptions& options) {
  SimulationCache trials(backend);
  std::vector<RankedDiagnosis> findings(measurements.size());
  std::atomic<std::size_t> next = 0;
  std::mutex progress_mutex;
  std::size_t done = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < measurements.size(); i = next++) {
      findings[i] = RowDiagnoser(measurements, i, trials).run();
      if (options.on_progress) {
        const std::scoped_lock lock(progress_mutex);
        options.on_progress(++done, measurements.size());
      }
    }
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t i = 1; i < std::min<std::size_t>(options.threads, measurements.size()); ++i) {
    helpers.push_back(std::async(std::launch::async, work));
  }
  work();
  std::ranges::for_each(helpers, &std::future<void>::get);
  return findings;
}

/// An interval on a measured row says nothing of the model, so only its repeats' spread is kept.
Symptoms measured_symptoms(const Row& row) {
  Symptoms symptoms = symptoms_of(row, basis_of(row));
  symptoms.sigma_below = symptoms.sigma_above =
      symptoms.basis == Basis::rate ? row.outcome.gbps_std.value_or(0) / symptoms.speed : 0;
  return symptoms;
}

/// For a row that the model has no figure for.
Diagnosis unsimulated(const Row& row) {
  if (row.judgement.verdict != Verdict::impossible) {
    return {};
  }
  Diagnosis diagnosis = fault_book().readings.at("impossible");
  diagnosis.evidence = row.judgement.reason;
  return diagnosis;
}

}  // namespace
}  // namespace diagnosing

Diagnoses diagnose(const Plan& measured, const Backend& backend,
                   std::optional<double> tolerance_pct, const RunOptions& options) {
  using namespace diagnosing;
  const std::vector<Row> predicted = predict_measured(measured, backend, options);
  std::map<std::string, const Row*> predictions;
  for (const Row& row : predicted) {
    predictions[identity(row.cell)] = &row;
  }
  Diagnoses result{compare(measured, predicted, tolerance_pct)};
  result.suspects.resize(result.rows.size());

  std::vector<Measurement> measurements;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < result.rows.size(); ++i) {
    Row& row = result.rows[i];
    row.diagnosis = read_off(row);
    if (row.diagnosis) {
      if (outruns_the_wire(row)) {
        row.judgement.verdict = Verdict::impossible;
        row.judgement.reason = "the time is less than the wire needs";
      }
      continue;
    }
    const auto prediction = predictions.find(identity(row.cell));
    const Basis basis = basis_of(row);
    if (prediction == predictions.end() || !speed_of(row, basis) ||
        !speed_of(*prediction->second, basis) ||
        (basis == Basis::latency && row.judgement.verdict == Verdict::unchecked)) {
      row.diagnosis = unsimulated(row);
      continue;
    }
    measurements.push_back({row, measured.setups[i], measured_symptoms(row),
                            symptoms_of(*prediction->second, basis),
                            tolerance_pct ? *tolerance_pct / 100 : kNoiseReach});
    places.push_back(i);
  }
  std::vector<RankedDiagnosis> findings = examine_all(measurements, backend, options);
  for (std::size_t i = 0; i < places.size(); ++i) {
    result.rows[places[i]].diagnosis = std::move(findings[i].diagnosis);
    result.suspects[places[i]] = std::move(findings[i].suspects);
  }
  return result;
}

bool has_cause(const Row& row) { return row.diagnosis && !row.diagnosis->cause.empty(); }

}  // namespace wiretwin
