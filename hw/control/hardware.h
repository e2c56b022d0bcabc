// The real backends: a cell in, two worker processes, a row out.
#pragma once

#include <optional>

#include "hw/control/hosts/endpoints.h"
#include "hw/control/pair_run.h"
#include "hw/control/process/interruption.h"
#include "hw/control/process/launcher.h"
#include "hw/host/machine.h"
#include "model/run/backend.h"

namespace wiretwin::hw {

struct HardwareOptions {
  Endpoints endpoints;
  std::optional<Duration> warm_up;  ///< By default a tenth of the duration, from 0.1 s to 1 s.
  std::optional<Duration> timeout;  ///< By default the run's own length and 30 s more.
  bool check_payload = false;
};

class Hardware final : public Backend {
 public:
  Hardware(HardwareOptions options, Machine machine)
      : options_(std::move(options)), machine_(std::move(machine)) {}

  /// Throws SettingError if a setting cannot be honoured, and HostError if there is no worker.
  void check(const Setup& setup) const;

  /// A run that goes wrong gives a `failed` or `timeout` row. Throws HostError and Interrupted.
  Row run(const Setup& setup) const override;

  /// The same for two of the hosts.
  void check_between(const Setup& setup, const Endpoints& ends) const;
  Row run_between(const Setup& setup, const PairRun& pair) const;

  const std::vector<Endpoint>& hosts() const { return options_.endpoints.hosts; }
  bool checks_payload() const { return options_.check_payload; }
  /// Throws Interrupted. Call it when runs on several threads have ended.
  void check_interruption() const { interruption_.check(); }

 private:
  /// Completes the jobs, and runs them.
  Reports perform(Jobs& jobs, const PairRun& pair) const;
  /// Runs the cell again, briefly and without its workload.
  void add_hidden_share(Jobs jobs, const PairRun& pair, double busy, Row& row) const;

  HardwareOptions options_;
  Machine machine_;
  Interruption interruption_;
};

}  // namespace wiretwin::hw
