#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "analysis/calibrate/calibration.h"
#include "analysis/import/import.h"
#include "cli/commands.h"
#include "cli/context.h"
#include "hw/host/machine.h"
#include "hw/host/this_machine.h"

namespace wiretwin::cli {

namespace {

struct CalibrateOptions : RowOptions {
  std::vector<std::string> files;
};

void declare_calibrate(Arguments& arguments, CalibrateOptions& options) {
  arguments.files("MEASURED", options.files, "Results, or other tools' output");
  arguments.settings(options);
  arguments.text("-o,--output", "FILE", options.output,
                 "The platform file to write; standard output if left out");
  arguments.simulator(options);
}

Plan plan_all(std::span<const TextFile> files, const Sweep& overrides, Catalog& catalog) {
  Plan all;
  for (const TextFile& file : files) {
    Plan plan = plan_any_results(file, overrides, catalog);
    std::ranges::move(plan.rows, std::back_inserter(all.rows));
    std::ranges::move(plan.setups, std::back_inserter(all.setups));
    std::ranges::move(plan.warnings, std::back_inserter(all.warnings));
  }
  return all;
}

bool is_platform(const Axis& axis) { return axis.variable->name == "platform"; }

/// Whether `--set` names a built-in platform, and the rows name another.
bool starts_from_other_machine(std::span<const TextFile> files, Sweep overrides, Catalog& catalog,
                               const std::string& start) {
  if (std::erase_if(overrides, is_platform) == 0 || start.starts_with(hw::kThisMachine) ||
      catalog.built_in("platform", start) == nullptr) {
    return false;
  }
  try {
    return std::ranges::any_of(plan_all(files, overrides, catalog).setups, [&](const Setup& own) {
      return own.is_stated("platform") && own.cell.platform != start &&
             std::string(kPriorsPrefix) + own.cell.platform != start;
    });
  } catch (const InputError&) {
    return true;  // The rows' own platform is not to be had, which is why one was given.
  }
}

/// Rows that this machine measured, as some server, start from its own description.
Sweep local_start(const Plan& measured) {
  const std::string host = hw::read_machine().name;
  if (!std::ranges::all_of(measured.rows, [&](const Row& row) {
        return hw::is_server_platform(row.cell.platform) && row.outcome.host == host;
      })) {
    return {};
  }
  const bool has_link = std::ranges::any_of(
      measured.setups, [](const Setup& setup) { return setup.is_stated("link_gbps"); });
  return read_overrides(
      {fmt::format("platform={}", has_link ? hw::kThisMachine : hw::kThisMachineLoopback)});
}

ExitCode run_calibrate(const CalibrateOptions& options) {
  Context context(options);
  Catalog& catalog = context.catalog();
  std::vector<TextFile> files;
  std::vector<std::string> names;
  for (const std::string& path : options.files) {
    files.push_back(context.read(path));
    names.push_back(std::filesystem::path(files.back().name).filename());
  }
  Plan measured = plan_all(files, context.overrides(), catalog);
  if (const Sweep local = local_start(measured); !local.empty()) {
    measured = plan_all(files, overridden(local, context.overrides()), catalog);
  }
  std::ranges::for_each(measured.warnings, warn);

  const Calibration calibration =
      calibrate(measured, context.backend(),
                {.run = context.run_options(),
                 .profiles = catalog.built_in_names("software"),
                 .is_other_machine = starts_from_other_machine(files, context.overrides(), catalog,
                                                               measured.rows.at(0).cell.platform)});
  context.output().write(format_platform(catalog.describe("platform", calibration.start),
                                         calibration, fmt::to_string(fmt::join(names, ", "))));
  const bool is_stdout_free = !options.output.empty() && options.output != "-";
  tell(format_report(calibration), is_stdout_free ? stdout : stderr);
  return ExitCode::fine;
}

}  // namespace

Command calibrate_command() {
  return {{.name = "calibrate",
           .summary = "Fit a platform to measured cells",
           .example = "measured.csv -o my-machine.yaml"},
          declare_calibrate,
          run_calibrate};
}

}  // namespace wiretwin::cli
