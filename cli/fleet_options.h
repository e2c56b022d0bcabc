// The flags of `measure` that say where it runs, and between which hosts.
#pragma once

#include <string>

#include "cli/command.h"
#include "hw/control/hosts/endpoints.h"
#include "hw/fleet/fleet_run.h"
#include "hw/fleet/rounds.h"

namespace wiretwin::cli {

struct FleetOptions {
  std::string endpoints;
  std::string host_file;
  std::string launcher;
  std::string ssh_config;
  std::string worker_folder;
  std::string pattern;
  std::string plan;
  std::string ibnetdiscover;
  std::string ibstat;
  std::string least_distance;
  std::string most_distance;
  bool print_plan = false;
};

void declare_fleet(Arguments& arguments, FleetOptions& options);

/// Asks no host anything. `output` is `-o`'s file. Throws InputError and HostError.
hw::Endpoints endpoints_of(const FleetOptions& options, const std::string& output);

struct ChosenRounds {
  hw::Rounds rounds;
  bool run_back_too = false;  ///< Whether they meet each pair in one direction only.
};

/// Throws InputError.
ChosenRounds rounds_of(const FleetOptions& options, const std::vector<hw::Endpoint>& hosts);

/// Empty if there are no hosts, or if all the cells are collectives. Throws InputError.
std::optional<hw::FleetRun> fleet_run(const FleetOptions& options, const Plan& cells,
                                      const std::vector<hw::Endpoint>& hosts);

}  // namespace wiretwin::cli
