#include "tests/analysis/diagnose/seeded_logs.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "analysis/diagnose/set_up/inference.h"
#include "analysis/diagnose/trials.h"
#include "analysis/import/import.h"
#include "model/uncertainty/interval.h"
#include "sim/simulator.h"
#include "tests/analysis/diagnose/tool_output.h"

namespace wiretwin::testing {
namespace {

using diagnosing::Changes;
using diagnosing::Fault;

constexpr double kRunToRunNoise = 0.02;

std::vector<double> sizes_between(double least, double most, double factor) {
  std::vector<double> sizes{least};
  while (sizes.back() * factor <= most) {
    sizes.push_back(sizes.back() * factor);
  }
  return sizes;
}

double simulated_speed(const Setup& setup) {
  const sim::Simulator simulator;
  return diagnosing::SimulationCache(simulator)
      .run(setup, {}, setup.cell.is_ping_pong() ? Basis::latency : Basis::rate)
      .value_or(diagnosing::Symptoms{})
      .speed;
}

/// The user chose these on the command line, and the tool prints them, so they hide nothing.
bool is_chosen(const Assignment& change) {
  return change.name == "tx_depth" || change.name == "pairs" || change.name == "batch" ||
         change.name == "roce.inline_size";
}

}  // namespace

std::string SeededLogs::draw(const std::string& name, const std::vector<std::string>& values) {
  return " " + name + "=" + one_of(values);
}

// Box and Muller's transform, since the standard's distributions differ between libraries.
double SeededLogs::normal() {
  const auto uniform = [&] { return (static_cast<double>(random_()) + 0.5) / 0x1p32; };
  const double radius = std::sqrt(-2 * std::log(uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

SeededLogs::Run SeededLogs::on_drawn_machine(std::string settings, std::vector<double> sizes) {
  Run run{std::move(settings), std::move(sizes), {}, random_() % 2 == 0};
  const Setup setup = cells_.setup(run.settings);
  for (const Provenances& values : {setup.platform.provenance, setup.software.provenance}) {
    for (const Provenance& value : *values) {
      const double* const own = std::get_if<double>(&value.value);
      if (own != nullptr && *own > 0 && value.domain.kind == Domain::Kind::real &&
          !value.stages.empty() && sigma_of(value) > 0) {
        const double drawn = *own * std::exp(sigma_of(value) * normal());
        run.machine.push_back({value.name, std::clamp(drawn, value.domain.min, value.domain.max)});
      }
    }
  }
  return run;
}

SeededLogs::Run SeededLogs::draw_run() {
  const auto kind = random_() % 10;
  const bool sweeps = random_() % 2 == 0;
  std::string text = kind == 4 ? "" : draw("mtu", {"1500", "9000"});
  if (kind <= 4) {
    text += " software=nccl" + draw("collective", {"all_reduce", "all_gather"});
    text += kind == 4 ? draw("platform", {"ndv4", "hgx-h100"}) : draw("rails", {"1", "2", "2"});
    text += kind == 4 ? draw("ranks", {"8", "16"}) : draw("ranks", {"2", "2", "2", "4"});
    return on_drawn_machine(text, sizes_between(sweeps ? 256 : 0x1p26, 0x1p30, 4));
  }
  if (kind == 5 || kind == 6) {
    text += " software=iperf3 hosts=2" + draw("pairs", {"1", "4", "8"});
    return on_drawn_machine(text, {0x1p17});
  }
  text += " software=perftest hosts=2" + draw("roce_op", {"write", "write", "send", "read"});
  if (kind == 7) {
    text += " direction=ping-pong" + draw("topology", {"direct", "switch"});
    return on_drawn_machine(text, sizes_between(2, sweeps ? 0x1p23 : 2, 4));
  }
  text += draw("pairs", {"1", "4"});
  return on_drawn_machine(text, sweeps ? sizes_between(2, 0x1p23, 4) : std::vector{0x1p16});
}

Setup SeededLogs::setup_of(const Run& run, double size, const Changes& changes) {
  Changes all = run.machine;
  all.push_back({"payload_bytes", size});
  all.insert(all.end(), changes.begin(), changes.end());
  return with_changes(cells_.setup(run.settings), all);
}

SeededLog SeededLogs::log_of(const Run& run, const Changes& changes) {
  std::vector<Timing> timings;
  for (const double size : run.sizes) {
    const double speed = simulated_speed(setup_of(run, size, changes));
    const double first = speed * (1 - kRunToRunNoise * std::abs(normal()));
    timings.push_back({size, first, speed * (1 - kRunToRunNoise * std::abs(normal()))});
  }
  return {
      .settings = run.settings,
      .changes = diagnosing::text_of(changes),
      .text = tool_output(setup_of(run, run.sizes.back(), changes).cell, timings, run.is_verbose)};
}

SeededLog SeededLogs::faulty() {
  while (true) {
    const Run run = draw_run();
    const Fault& fault = one_of(diagnosing::fault_book().faults);
    const Setup usual = cells_.setup(run.settings);
    const std::vector<Changes> variants = fault.variants(usual, Row{.cell = usual.cell});
    if (variants.empty() || fault.speeds_up || fault.scale != 1 || fault.is_ordinary) {
      continue;
    }
    const Changes& changes = one_of(variants);
    const double size = usual.cell.is_ping_pong() ? run.sizes.front() : run.sizes.back();
    if (std::ranges::none_of(changes, is_chosen)) {
      const double speed = simulated_speed(setup_of(run, size, changes));
      if (speed > 0 && 1.5 * speed < simulated_speed(setup_of(run, size, {}))) {
        SeededLog log = log_of(run, changes);
        log.fault = &fault;
        return log;
      }
    }
  }
}

SeededLog SeededLogs::thirty_sizes(const Changes& changes) {
  Run run =
      on_drawn_machine("software=nccl collective=all_reduce rails=2", sizes_between(8, 0x1p32, 2));
  run.is_verbose = false;
  return log_of(run, changes);
}

Plan SeededLogs::read(const SeededLog& log) {
  return plan_any_results({"log", log.text}, {}, cells_.catalog());
}

Diagnoses SeededLogs::diagnosed(const SeededLog& log) {
  const sim::Simulator simulator;
  return diagnose(with_inferred_set_ups(read(log), cells_.catalog(), simulator), simulator,
                  std::nullopt, {});
}

void Score::add(const SeededLog& log, const Diagnoses& diagnoses) {
  std::optional<Diagnosis> fullest;
  for (const Row& row : diagnoses.rows) {
    fullest = has_cause(row) ? row.diagnosis : fullest;
  }
  with_cause += fullest ? 1 : 0;
  odds += log.fault != nullptr ? log.fault->odds : 0;
  if (fullest && log.fault != nullptr) {
    const Diagnosis& truth = log.fault->words;
    const bool is_first = fullest->cause.ends_with(truth.cause);
    first += is_first ? 1 : 0;
    odds_of_first += is_first ? log.fault->odds : 0;
    named += is_first || fullest->other_causes.find(truth.cause) != std::string::npos ? 1 : 0;
  }
}

}  // namespace wiretwin::testing
