#include "analysis/diagnose/row_diagnosis.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/diagnose/evidence.h"
#include "analysis/diagnose/set_up/set_up_words.h"
#include "analysis/print_outs.h"

namespace wiretwin::diagnosing {
namespace {

/// A suspect this many times less likely than the first is left out.
constexpr double kOutsiderOdds = 50;
constexpr std::size_t kMostNamed = 3;

/// The setting that a remedy would change, as the cause of the row's own figure.
Suspect suspect_of(const Remedy& remedy, const Measurement& measurement) {
  const Fault& entry = *remedy.entry;
  const std::string& name = remedy.changes.front().name;
  const double near = likelihood(measurement.predicted, measurement.measured, entry.spread);
  return {.fault = &entry,
          .blamed = {{name, variable_named(name).read(measurement.setup)}},
          .simulated = measurement.predicted,
          .weight = entry.odds * (entry.at_most ? std::max(near, kAnyRate) : near)};
}

std::string gain_of(const Remedy& remedy) {
  return fmt::format("With {} it gives {}.", text_of(remedy.changes), remedy.cured.figure());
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
    remedy_ = find_remedy(measurement_, false, trials_);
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

  Diagnosis words_of(const Fault& fault) const {
    return fault.words_for(measurement_.setup, measurement_.row);
  }
  Diagnosis words_of(const std::string& reading) const {
    return words_of(fault_book().readings.at(reading));
  }

  void gather_suspects() {
    if (measurement_.disagrees()) {
      suspects_ = find_suspects(measurement_, trials_);
      drop_refuted(suspects_, measurement_, measurements_);
    }
    if (const std::optional<Remedy>& stated = measurement_.stated_fault;
        stated &&
        (!measurement_.disagrees() || !measurement_.is_slower() || stated->entry->at_most ||
         reproduces(measurement_.predicted, measurement_.measured, stated->entry->spread))) {
      suspects_.push_back(suspect_of(*stated, measurement_));
    }
    if (suspects_.empty() && !measurement_.disagrees()) {
      return;
    }
    neighbours_ = neighbours_of(measurements_, index_);
    rank(suspects_, measurement_, neighbours_, trials_);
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

  bool has_culprit() const { return !suspects_.empty(); }

  Diagnosis blame_first() {
    const Suspect& first = suspects_.front();
    Diagnosis diagnosis = words_of(*first.fault);
    diagnosis.cause = first.cause();
    diagnosis.evidence = standing_of(measurement_);
    const std::optional<Remedy>& stated = measurement_.stated_fault;
    if (stated && first.fault->is_fault) {
      // The model's first figure has the fault too, so the sentence needs the sound one.
      diagnosis.evidence.back() = ';';
      diagnosis.evidence +=
          fmt::format(" with {} it gives {}.", text_of(stated->changes), stated->cured.figure());
    } else {
      append(diagnosis.evidence, evidence_for(first, measurement_, neighbours_));
    }
    if (suspects_.size() > 1) {
      diagnosis.other_causes = others_listed(suspects_);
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
    reading = measurement_.measured.basis == Basis::latency && measurement_.is_slower()
                  ? "slow_latency"
                  : reading;
    const bool counts_stalls =
        measurement_.is_slower() && measurement_.measured.stalls_per_second > 0;
    reading = counts_stalls ? "rnr_stalls" : reading;
    reading = overflows_socket() ? "socket_overflow" : reading;
    reading =
        measurement_.measured.is_lossy() && measurement_.measured.drop_place == DropPlace::ring
            ? "ring_overflow"
            : reading;
    Diagnosis diagnosis = words_of(is_impossible() ? "impossible" : reading);
    diagnosis.evidence = standing_of(measurement_);
    append(diagnosis.evidence, on_bytes);
    append(diagnosis.evidence, "No single known fault gives that in the simulator.");
    return diagnosis;
  }

  Diagnosis remarks_on_health() const {
    const Row& row = measurement_.row;
    Diagnosis diagnosis;
    std::string remarks = is_print_out(row) ? set_up_in_words(row, measurement_.setup) : "";
    if (measurement_.is_off) {
      append(remarks,
             "A difference this small can be noise or a timing error; repeat it for longer.");
    }
    if (is_impossible()) {
      diagnosis = words_of("impossible");
      diagnosis.cause.clear();
    }
    if (remedy_) {
      const Suspect limit = suspect_of(*remedy_, measurement_);
      if (is_print_out(row) && remarks.ends_with('.')) {
        remarks.pop_back();
        remarks += fmt::format("; {} would give {}. {}.", remedy_in_words(remedy_->changes),
                               remedy_->cured.figure(), limit.cause());
      } else {
        append(remarks, fmt::format("{}. {}", limit.cause(), gain_of(*remedy_)));
      }
      diagnosis.confirm = limit.fault->words.confirm;
      diagnosis.fix = words_of(*limit.fault).fix;
    }
    if (!remarks.empty() || is_print_out(row)) {
      diagnosis.evidence = standing_of(measurement_);
      append(diagnosis.evidence, remarks);
    }
    return diagnosis;
  }

  /// A library's build can slow a collective by any amount, so no rate rules it out.
  void add_library_advice(Diagnosis& diagnosis) const {
    const std::string& advice = fault_book().readings.at("slow_library").words.fix;
    const Row& row = measurement_.row;
    if (row.cell.is_collective() && row.cell.hosts > 1 && !was_printed(row, "transport") &&
        measurement_.setup.software.collective.on_gpu && !diagnosis.cause.empty() &&
        measurement_.is_slower() && diagnosis.fix != advice) {
      diagnosis.fix += ". If RDMA alone is healthy, suspect the library. " + advice;
    }
  }

  /// Mending a slow cell's fault leaves it at the limit that its own settings give.
  void add_next_limit(Diagnosis& diagnosis) const {
    if (remedy_ && !remedy_->entry->is_fault && !diagnosis.cause.empty() &&
        measurement_.is_slower()) {
      append(
          diagnosis.evidence,
          fmt::format("Even a sound machine stops at {} ({}). {}", measurement_.predicted.figure(),
                      suspect_of(*remedy_, measurement_).cause(), gain_of(*remedy_)));
      diagnosis.fix += ". " + words_of(*remedy_->entry).fix;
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
      const Diagnosis words = words_of("socket_overflow");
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

}  // namespace

RankedDiagnosis diagnose_row(std::span<const Measurement> measurements, std::size_t index,
                             SimulationCache& trials) {
  return RowDiagnoser(measurements, index, trials).run();
}

}  // namespace wiretwin::diagnosing
