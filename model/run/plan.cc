#include "model/run/plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

namespace wiretwin {
namespace {

/// The rows that each axis multiplies a sweep's by. Counts are doubles, which cannot overflow.
using Factors = std::map<const Variable*, double>;

void note_factors(Factors& factors, const Sweep& sweep, bool with_repeats) {
  for (const Axis& axis : sweep) {
    double rows = 0;
    for (const Value& value : axis.values) {
      rows += with_repeats && axis.variable->name == "repeats" ? std::get<double>(value) : 1;
    }
    factors[axis.variable] = rows;
  }
}

double product(const Factors& factors) {
  double rows = 1;
  for (const auto& [variable, factor] : factors) {
    rows *= factor;
  }
  return rows;
}

void check_size(double cells, const Location& where) {
  if (cells > static_cast<double>(kCellLimit)) {
    throw InputError(
        where, fmt::format("{:.0f} cells were asked for; the limit is {}. Split the sweep", cells,
                           kCellLimit));
  }
}

/// Where to point for a fault that no single line holds.
Location origin_of(const Sweep& sweep) {
  return {sweep.empty() ? "--set" : sweep.front().places.front().source};
}

/// Rows state the library's choices too. Those should be made anew for another size or shape.
Row without_usual_choices(Row row, const Sweep& overrides, Catalog& catalog) {
  constexpr auto kChoices = std::to_array<std::string_view>({"algorithm", "protocol", "channels"});
  constexpr auto kGrounds = std::to_array<std::string_view>(
      {"collective", "ranks", "payload_bytes", "software", "platform", "rails", "topology",
       "llm_hidden", "llm_parallel", "llm_tokens"});
  if (!row.cell.is_collective() || std::ranges::none_of(overrides, [&](const Axis& axis) {
        return std::ranges::count(kGrounds, axis.variable->name) > 0;
      })) {
    return row;
  }
  if (row.cell.is_llm_step()) {
    forget(row.cell, "collective");
    forget(row.cell, "payload_bytes");
  }
  Cell usual = row.cell;
  for (const std::string_view name : kChoices) {
    forget(usual, name);
  }
  try {
    usual = catalog.resolve(usual).cell;
  } catch (const InputError&) {
    return row;  // The overrides may mend it, or planning will say what is wrong.
  }
  for (const std::string_view name : kChoices) {
    if (setting_named(name).read(usual) == setting_named(name).read(row.cell)) {
      forget(row.cell, name);
    }
  }
  return row;
}

class Planner {
 public:
  explicit Planner(Catalog& catalog) : catalog_(catalog) {}

  /// Has the plan's rows take the place of these, one for one, and gives access to those that wait.
  std::span<const Row> replace(std::vector<Row> rows) {
    plan_.setups.reserve(rows.size());
    return plan_.rows = std::move(rows);
  }

  /// Adds `base` with each combination of the sweep's values.
  void add(const Row& base, const Location& base_place, const Sweep& sweep, bool with_repeats) {
    std::vector<std::size_t> picks(sweep.size());
    do {
      Row row = base;
      for (std::size_t i = 0; i < sweep.size(); ++i) {
        sweep[i].variable->write(row.cell, sweep[i].values[picks[i]]);
      }
      try {
        add_resolved(std::move(row), with_repeats);
      } catch (const SettingError& error) {
        const auto blamed = std::ranges::find(sweep, error.setting(),
                                              [](const Axis& axis) { return axis.variable->name; });
        const auto index = static_cast<std::size_t>(blamed - sweep.begin());
        if (blamed != sweep.end()) {
          throw InputError(blamed->places[picks[index]], error.what());
        }
        const bool is_default = !is_known(variable_named(error.setting()).read(base.cell));
        throw InputError(
            base_place,
            error.what() +
                std::string(is_default
                                ? " (it was left at the platform's or the software's default)"
                                : ""));
      }
    } while (advance(picks, sweep));
  }

  Plan take() {
    plan_.warnings.assign(warnings_.begin(), warnings_.end());
    return std::move(plan_);
  }

 private:
  static bool advance(std::vector<std::size_t>& picks, const Sweep& sweep) {
    for (std::size_t i = picks.size(); i-- > 0;) {
      if (++picks[i] < sweep[i].values.size()) {
        return true;
      }
      picks[i] = 0;
    }
    return false;
  }

  /// These platform values only supply a setting's default.
  void warn_of_idle_overrides(const Setup& setup) {
    for (const auto& [value, setting] : {std::pair{"nic.link", "link_gbps"},
                                         {"pcie.gen", "pcie_gen"},
                                         {"pcie.lanes", "pcie_lanes"}}) {
      const auto given = setup.cell.overrides.find(value);
      if (given != setup.cell.overrides.end() &&
          given->second != variable_named(setting).read(setup.cell)) {
        warnings_.insert(
            fmt::format("{0} changes nothing where {1} is stated; set {1}", value, setting));
      }
    }
  }

  void warn_of_idle_settings(const Cell& asked, const Setup& setup) {
    if (setup.cell.is_collective() && asked.hosts > 0 && asked.hosts != setup.cell.hosts) {
      warnings_.insert("a collective's hosts follows from ranks, so the one given was not used");
    }
    if (setup.cell.is_llm_step() &&
        ((has_setting(asked, "payload_bytes") && asked.payload != setup.cell.payload) ||
         (has_setting(asked, "collective") && asked.collective != setup.cell.collective))) {
      warnings_.insert(
          "an LLM's collective and payload_bytes follow from the model, so those given were not "
          "used");
    }
    if (setup.cell.is_collective() && setup.cell.software == "wiretwin" &&
        !setup.is_stated("software")) {
      warnings_.insert(
          "with no software, this is wiretwin's own collective on the CPU, not NCCL; for NCCL, "
          "give --set software=nccl");
    }
    if (setup.cell.is_ping_pong() && asked.batch > setup.cell.batch) {
      warnings_.insert("ping-pong sends one message at a time, so the batch given was not used");
    }
    if (setup.cell.has_traffic_file()) {
      return;  // Its flows may use any setting.
    }
    if (const std::string& software = setup.cell.software;
        !setup.cell.is_collective() && (software == "nccl" || software == "mscclpp")) {
      warnings_.insert(
          fmt::format("without a collective, software={} is a plain stream; set "
                      "collective=all_reduce or another",
                      software));
    }
    for (const std::string_view name :
         {"ranks", "algorithm", "protocol", "channels", "gpus_per_thread"}) {
      if (!setup.cell.is_collective() && setup.is_stated(name)) {
        warnings_.insert(fmt::format("{} changes nothing without a collective", name));
      }
    }
  }

  void add_resolved(Row row, bool with_repeats) {
    const Setup setup = catalog_.resolve(row.cell);
    warn_of_idle_overrides(setup);
    warn_of_idle_settings(row.cell, setup);
    row.cell = setup.cell;
    for (Count rep = 1; rep <= (with_repeats ? setup.cell.repeats : 1); ++rep) {
      if (with_repeats) {
        row.outcome.rep = rep;
      }
      plan_.rows.resize(std::max(plan_.rows.size(), plan_.setups.size() + 1));
      plan_.rows[plan_.setups.size()] = row;
      plan_.setups.push_back(setup);
      plan_.setups.back().rep = row.outcome.rep.value_or(1);
    }
  }

  Catalog& catalog_;
  Plan plan_;
  std::set<std::string> warnings_;
};

}  // namespace

Plan plan_scenario(const Scenario& scenario, const Sweep& overrides, Catalog& catalog) {
  const auto sweep_of = [&](const Sweep& group) {
    return overridden(overridden(scenario.common, group), overrides);
  };
  Factors common;
  note_factors(common, scenario.common, true);
  Factors forced;
  note_factors(forced, overrides, true);
  double cells = 0;
  for (const Sweep& group : scenario.groups) {
    Factors factors = forced;
    Factors own;
    note_factors(own, group, true);
    factors.merge(own);
    factors.insert(common.begin(), common.end());
    cells += product(factors);
  }
  check_size(cells, origin_of(sweep_of(scenario.groups.front())));

  Planner planner(catalog);
  for (const Sweep& group : scenario.groups) {
    const Sweep sweep = sweep_of(group);
    planner.add({}, origin_of(sweep), sweep, true);
  }
  return planner.take();
}

Plan plan_results(const ResultsFile& results, const Sweep& overrides, Catalog& catalog) {
  return plan_own_results(results, overrides, catalog);
}

Plan plan_own_results(ResultsFile results, const Sweep& overrides, Catalog& catalog) {
  Factors factors;
  note_factors(factors, overrides, false);
  check_size(static_cast<double>(results.rows.size()) * product(factors), origin_of(overrides));

  Planner planner(catalog);
  const std::span<const Row> rows =
      product(factors) == 1 ? planner.replace(std::move(results.rows)) : results.rows;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    planner.add(without_usual_choices(rows[i], overrides, catalog), results.places[i], overrides,
                false);
  }
  Plan plan = planner.take();
  plan.warnings.insert(plan.warnings.begin(), results.warnings.begin(), results.warnings.end());
  return plan;
}

void note_replaced_software(Plan& plan, const Plan& asked) {
  std::set<std::string> swept;
  for (const Row& row : asked.rows) {
    swept.insert(row.cell.software);
  }
  for (std::size_t i = 0; i < plan.rows.size(); ++i) {
    // A sweep of it has become one row.
    std::set<std::string> names =
        asked.rows.size() == plan.rows.size() ? std::set{asked.rows[i].cell.software} : swept;
    names.erase(plan.rows[i].cell.software);
    if (!names.empty()) {
      add_note(plan.rows[i], {Note::Kind::ignored_settings,
                              fmt::format("asked for but not in effect: software={}",
                                          fmt::join(names, " software="))});
    }
  }
}

Plan shard_of(const Plan& plan, std::string_view part) {
  const std::size_t slash = part.find('/');
  if (slash == std::string_view::npos) {
    throw InputError("--shard: expected I/N, such as 1/4");
  }
  const double parts =
      std::get<double>(Domain::whole(1, 1e6).parse("--shard N", part.substr(slash + 1)));
  const double index =
      std::get<double>(Domain::whole(1, parts).parse("--shard I", part.substr(0, slash)));
  const auto boundary = [&](double after) {
    return plan.rows.size() * static_cast<std::size_t>(after) / static_cast<std::size_t>(parts);
  };
  Plan shard{.warnings = plan.warnings};
  for (std::size_t i = boundary(index - 1); i < boundary(index); ++i) {
    shard.rows.push_back(plan.rows[i]);
    shard.setups.push_back(plan.setups[i]);
  }
  return shard;
}

Plan plan_file(const TextFile& file, const Sweep& overrides, Catalog& catalog) {
  return is_results_file(file) ? plan_own_results(read_results(file), overrides, catalog)
                               : plan_scenario(read_scenario(file), overrides, catalog);
}

}  // namespace wiretwin
