#include "hw/first_run/first_run.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/utsname.h>

#include <algorithm>

#include "hw/control/hardware.h"
#include "hw/first_run/redaction.h"
#include "hw/host/this_machine.h"
#include "hw/runner/plan_runner.h"
#include "model/base/version.h"

namespace wiretwin::hw {
namespace {

struct BackendTrial {
  std::string name;
  std::vector<std::string> backends;  ///< As the checks call those that it needs.
  std::vector<std::string> settings;
};

std::vector<BackendTrial> backend_trials() {
  std::vector<BackendTrial> trials{{"tcp", {"tcp"}, {"transport=tcp", "payload_bytes=128KiB"}},
                                   {"udp", {"udp"}, {"transport=udp", "payload_bytes=1400"}},
                                   {"dpdk", {"dpdk"}, {"transport=dpdk", "payload_bytes=1024"}},
                                   {"roce", {"roce"}, {"transport=roce", "payload_bytes=64KiB"}}};
  // Paced, so that checking each byte and each result does not decide the rate.
  for (const std::string workload : {"fft", "gemm", "gemm_fp16"}) {
    trials.push_back(
        {"gpu " + workload,
         {"gpu", "tcp"},
         {"transport=tcp", "payload_bytes=64KiB", "target_gbps=1", "workload=" + workload}});
  }
  return trials;
}

std::string rate_beside_prediction(const Row& measured, const Outcome& predicted) {
  const Outcome& outcome = measured.outcome;
  std::string text = fmt::format("Measured {:.3g} Gb/s", outcome.gbps.value_or(0));
  if (outcome.loss_pct > 0) {
    text += fmt::format(", with {:.2g}% lost", outcome.loss_pct.value_or(0));
  }
  if (predicted.gbps) {
    text += fmt::format("; predicted {:.3g}, from {:.3g} to {:.3g}", *predicted.gbps,
                        predicted.gbps_low.value_or(0), predicted.gbps_high.value_or(0));
  }
  if (outcome.compute_us) {
    text += fmt::format(". A compute call gave the right result in {:.4g} us; predicted {:.4g}",
                        *outcome.compute_us, predicted.compute_us.value_or(0));
  }
  return fmt::format("{}. {}{}", text, outcome.note.empty() ? "" : outcome.note + "; ",
                     outcome.versions);
}

class Trier {
 public:
  Trier(const HostState& host, const Endpoints& endpoints, Catalog& catalog, const Backend& model)
      : host_(host), endpoints_(endpoints), catalog_(catalog), model_(model) {}

  const Machine& machine() const { return machine_; }

  Finding run(const BackendTrial& trial) const {
    try {
      return finding_on(trial, measured(trial));
    } catch (const HostError& error) {
      return {Severity::warning, "try", trial.name, error.what()};
    } catch (const InputError& error) {
      // The endpoints have nothing for this backend, which is no fault of the machine.
      return {Severity::missing, "try", trial.name, error.what()};
    }
  }

 private:
  Row measured(const BackendTrial& trial) const {
    const std::size_t rails = std::max<std::size_t>(1, endpoints_.near.rails.size());
    std::vector<std::string> settings = trial.settings;
    settings.insert(settings.end(), {"duration_s=1", fmt::format("rails={}", rails),
                                     fmt::format("pairs={}", rails)});
    const Plan plan = plan_scenario(
        {}, read_overrides(as_run_here(settings, machine_, host_.platform, endpoints_)), catalog_);
    const Hardware hardware(
        {.endpoints = endpoints_, .check_payload = plan.rows.front().cell.has_workload()},
        machine_);
    hardware.check(plan.setups.front());
    return hardware.run(plan.setups.front());
  }

  Finding finding_on(const BackendTrial& trial, const Row& row) const {
    if (row.outcome.has_failed()) {
      return {Severity::warning, "try", trial.name, row.outcome.note};
    }
    Cell cell = row.cell;
    const bool has_no_link = crossed_no_nic(row) && !has_setting(cell, "link_gbps");
    if (has_no_link && !endpoints_.is_any_remote()) {
      cell.platform = kThisMachineLoopback;
    }
    const Outcome predicted = model_.run(catalog_.resolve(cell)).outcome;
    const bool is_slow = row.outcome.gbps < predicted.gbps_low;
    const char* const advice =
        has_no_link ? "No NIC was in the path, and the costs of this machine's cores "
                      "are estimates. `wiretwin calibrate` fits them."
                    : "Measure it for longer, and give the rows to `wiretwin diagnose`.";
    return {is_slow ? Severity::note : Severity::ok, "try", trial.name,
            rate_beside_prediction(row, predicted), is_slow ? advice : ""};
  }

  const HostState& host_;
  const Endpoints& endpoints_;
  Catalog& catalog_;
  const Backend& model_;
  Machine machine_ = read_machine();
};

/// The checks' finding that a backend is missing which the trial needs, or null.
const Finding* obstacle_to(const BackendTrial& trial, std::span<const Finding> checks) {
  const auto found = std::ranges::find_if(checks, [&](const Finding& check) {
    return check.check == "backend" && check.level == Severity::missing &&
           std::ranges::count(trial.backends, check.subject) > 0;
  });
  return found == checks.end() ? nullptr : &*found;
}

std::string summary_of(std::span<const Finding> trials) {
  std::vector<std::string> working;
  std::string others;
  for (const Finding& trial : trials) {
    if (trial.level < Severity::warning) {
      working.push_back(trial.subject +
                        (trial.level == Severity::note ? " (below its prediction)" : ""));
    } else {
      others +=
          fmt::format("{}: {}. {}\n", trial.level == Severity::missing ? "Cannot run" : "Failed",
                      trial.subject, trial.text);
    }
  }
  return fmt::format("Works: {}\n{}",
                     working.empty() ? "nothing" : fmt::to_string(fmt::join(working, ", ")),
                     others);
}

}  // namespace

FirstRun try_backends(const HostState& host, std::vector<Finding> checks,
                      const Endpoints& endpoints, Catalog& catalog, const Backend& model) {
  const Trier trier(host, endpoints, catalog, model);
  std::vector<Finding> trials;
  for (const BackendTrial& trial : backend_trials()) {
    // Another host may have what this one lacks.
    const Finding* const obstacle = endpoints.far.is_remote() && trial.backends.front() == "gpu"
                                        ? nullptr
                                        : obstacle_to(trial, checks);
    if (obstacle == nullptr) {
      trials.push_back(trier.run(trial));
    } else if (std::ranges::count(trials, trial.backends.front(), &Finding::subject) == 0) {
      trials.push_back(
          {Severity::missing, "try", trial.backends.front(), obstacle->text, obstacle->fix});
    }
  }
  utsname system{};
  uname(&system);
  checks.push_back(
      {Severity::ok, "system", host.platform,
       fmt::format("wiretwin {} on Linux {}, {}, with {} cores.", kVersion, trier.machine().kernel,
                   system.machine, trier.machine().cores.size())});
  checks.insert(checks.end(), trials.begin(), trials.end());

  const Redaction redaction({trier.machine().name, endpoints.near.name, endpoints.far.name});
  for (Finding& finding : checks) {
    for (std::string* text : {&finding.subject, &finding.text, &finding.fix}) {
      *text = redaction.of(*text);
    }
  }
  return {std::move(checks), redaction.of(summary_of(trials)),
          std::ranges::count(trials, Severity::warning, &Finding::level) > 0};
}

}  // namespace wiretwin::hw
