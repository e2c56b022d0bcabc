#include "tests/analysis/diagnose/seeded_cells.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "analysis/diagnose/trials.h"
#include "sim/simulator.h"

namespace wiretwin::testing {

std::string SeededCells::draw(const std::string& name, const std::vector<std::string>& values) {
  return " " + name + "=" + one_of(values);
}

std::string SeededCells::draw_settings() {
  const std::string transport = one_of(std::vector<std::string>{"dpdk", "roce", "tcp", "udp"});
  std::string text = "duration_s=10 transport=" + transport;
  text += draw("link_gbps", {"100", "200"});
  text += draw("hosts", {"1", "2"});
  text += random_() % 4 == 0 ? " rails=2 pairs=2" : draw("pairs", {"1", "1", "2"});
  if (transport == "roce") {
    text += draw("software", {"wiretwin", "daqiri", "perftest"});
    text += draw("roce_op", {"send", "send", "write", "read"});
    return text + draw("payload_bytes", {"4096", "8192", "64KiB", "1MiB", "8MB"});
  }
  text += draw("software", {"wiretwin", "daqiri"});
  if (transport == "dpdk") {
    text += draw("rx_queues", {"1", "1", "2"});
    text += draw("batch", {"64", "256", "1024"});
    return text + draw("payload_bytes", {"64", "256", "1024", "4096", "8000"});
  }
  return text + (transport == "tcp" ? draw("payload_bytes", {"1000", "8000", "64KiB", "1MiB"})
                                    : draw("payload_bytes", {"1000", "1472", "8000"}));
}

// Box and Muller's transform, since the standard's distributions differ between libraries.
Figure SeededCells::with_noise(const Figure& figure) {
  const auto uniform = [&] { return (static_cast<double>(random_()) + 0.5) / 0x1p32; };
  const double radius = std::sqrt(-2 * std::log(uniform()));
  const double factor = 1 + 0.02 * radius * std::cos(2 * std::numbers::pi * uniform());
  return figure ? Figure(*figure * factor) : std::nullopt;
}

Outcome SeededCells::as_measured(const Outcome& simulated) {
  return {.status = Status::measured,
          .gbps = with_noise(simulated.gbps),
          .loss_pct = with_noise(simulated.loss_pct),
          .latency_p50_us = with_noise(simulated.latency_p50_us),
          .drops_nic = with_noise(simulated.drops_nic),
          .drops_ring = with_noise(simulated.drops_ring),
          .drops_socket = with_noise(simulated.drops_socket),
          .rnr_retries = with_noise(simulated.rnr_retries),
          .cpu_tx_pct = with_noise(simulated.cpu_tx_pct),
          .cpu_rx_pct = with_noise(simulated.cpu_rx_pct)};
}

SeededCell SeededCells::healthy() {
  SeededCell cell{draw_settings()};
  cell.measured = cells_.plan(cell.settings);
  cell.measured.rows.front().outcome = as_measured(cells_.predict(cell.settings));
  return cell;
}

SeededCell SeededCells::faulty() {
  const sim::Simulator simulator;
  diagnosing::SimulationCache trials(simulator);
  while (true) {
    const std::string settings = draw_settings();
    const diagnosing::Fault& fault = one_of(diagnosing::fault_book().faults);
    Plan plan = cells_.plan(settings);
    const Setup& setup = plan.setups.front();
    const std::vector<diagnosing::Changes> variants = fault.variants(setup);
    if (variants.empty() || fault.speeds_up || fault.scale != 1) {
      continue;
    }
    // A whole run of a harmless fault can take seconds, so brief ones sort most of those out.
    const diagnosing::Changes& changes = one_of(variants);
    const auto sound = trials.run(setup, {}, Basis::rate);
    const auto brief = trials.run(setup, changes, Basis::rate);
    if (!sound || !brief || brief->speed > 0.93 * sound->speed) {
      continue;
    }
    const Outcome outcome = simulator.run(with_changes(setup, changes)).outcome;
    if (known(outcome.gbps) < 0.9 * cells_.gbps(settings)) {
      plan.rows.front().outcome = as_measured(outcome);
      return {settings, fault.name, diagnosing::text_of(changes), std::move(plan)};
    }
  }
}

void Score::add(const SeededCell& cell, const Diagnoses& diagnoses) {
  const std::vector<std::string>& suspects = diagnoses.suspects.front();
  const auto found = std::ranges::find(suspects, cell.fault);
  const bool is_blamed = has_cause(diagnoses.rows.front());
  ++cells;
  with_cause += is_blamed ? 1 : 0;
  first += is_blamed && found != suspects.end() && found == suspects.begin() ? 1 : 0;
  named += found != suspects.end() ? 1 : 0;
}

}  // namespace wiretwin::testing
