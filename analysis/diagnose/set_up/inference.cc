#include "analysis/diagnose/set_up/inference.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/diagnose/measurement.h"
#include "analysis/diagnose/set_up/restating.h"
#include "analysis/print_outs.h"
#include "analysis/size_sweeps.h"
#include "model/network/ceilings.h"

namespace wiretwin {
namespace diagnosing {
namespace {

/// The largest size is simulated, and this many more below it, every second one.
constexpr std::size_t kFurtherProbes = 2;
/// The figures tell a setting if they make its other values this many times less likely.
constexpr double kTellingOdds = 2;
/// A rate this close to a link's or a bus's own says that it is the limit.
constexpr double kSharpFit = 0.06;
/// Where nothing fits, a set-up within this factor is still the one to judge by.
constexpr double kNearMiss = 1.4;
/// No healthy machine's latency is this many times an ordinary server's.
constexpr double kSlowestLatency = 3;
/// Nor does any RDMA link carry less than this of large messages.
constexpr Rate kSlowestRdma = Rate::gbps(4);

constexpr Rate kFastestRj45 = Rate::gbps(10);
/// The same command this many times slower on the same machine is a fault of it.
constexpr double kCollapse = 3;

struct OrdinaryValue {
  Value value;
  double odds = 1;
};

struct OrdinarySetUp {
  Changes changes;
  double odds = 1;

  // From its trial.
  double weight = 0;
  Deviation deviation;
  Stage limit{};
};

using OrdinarySetUps = std::vector<OrdinarySetUp>;

/// Each of them with each of those values. The first of each is the usual one.
OrdinarySetUps crossed(const OrdinarySetUps& set_ups, const std::string& name,
                       const std::vector<OrdinaryValue>& values) {
  OrdinarySetUps all;
  for (const OrdinarySetUp& set_up : set_ups) {
    for (const auto& [value, odds] : values) {
      all.push_back({set_up.changes, set_up.odds * odds});
      if (is_known(value)) {
        all.back().changes.push_back({name, value});
      }
    }
  }
  return all;
}

Assignment platform_named(const char* name) { return {"platform", std::string(name)}; }

/// One sweep of a print-out.
class SweepInference {
 public:
  SweepInference(const Plan& plan, const SizeSweep& sweep, Catalog& catalog,
                 SimulationCache& trials)
      : plan_(plan),
        sweep_(sweep),
        catalog_(catalog),
        trials_(trials),
        basis_(basis_of(plan.rows[sweep.front()])),
        lead_(basis_ == Basis::rate ? sweep.back() : sweep.front()),
        row_(plan.rows[lead_]),
        setup_(plan.setups[lead_]) {}

  Restatement run() {
    const bool is_described = setup_.is_stated("platform") &&
                              (row_.cell.platform != "generic" || !is_assumed(row_, "platform"));
    if (crossed_no_nic(row_) && (!is_described || is_assumed(row_, "platform"))) {
      return undescribed(
          "no NIC was in the path, so the rate is that of cores which the print-out does not name");
    }
    if (std::optional<Restatement> filled = as_ordinary_port()) {
      return *filled;
    }
    if (is_described) {
      return choice_among(tried(ordinary_set_ups({})));
    }
    return row_.cell.is_collective() ? of_unknown_gpus() : of_unknown_machine();
  }

 private:
  double speed(std::size_t row) const {
    return std::max(speed_of(plan_.rows[row], basis_).value_or(0),
                    in_place_rate(plan_.rows[row]).value_or(0));
  }

  bool is_open(std::string_view name) const {
    return !setup_.is_stated(name) ||
           (name == "rails" && is_assumed(row_, name) && !was_printed(row_, name));
  }

  /// Whether the user has begun to describe it, and so takes the default for the rest.
  bool is_partly_given() const {
    return !is_open("link_gbps") || (!is_open("rails") && !was_printed(row_, "rails"));
  }

  std::optional<Setup> changed(std::size_t row, const Changes& changes) const {
    return resolved(plan_.setups[row], changes, catalog_);
  }

  static Restatement undescribed(std::string why) {
    return {.assumed = {platform_named("generic")}, .why_undescribed = std::move(why)};
  }

  /// On the platform that `base` names, or else on the row's own.
  OrdinarySetUps ordinary_set_ups(const Changes& base) const {
    const std::optional<Setup> setup = changed(lead_, base);
    if (!setup) {
      return {};
    }
    const Cell& cell = setup->cell;
    const double port = setup->platform.nic.link.in_gbps();
    const bool has_two_rails = setup->platform.pcie.rails == 2 && cell.platform != "generic";
    OrdinarySetUps all{{base}};
    const auto vary = [&](const std::string& name, const std::vector<OrdinaryValue>& values) {
      all = is_open(name) && cell.hosts > 1 ? crossed(all, name, values) : all;
    };
    // NCCL takes every device that is up. One perftest has one device, and sockets go by routes.
    if (has_two_rails && cell.is_collective()) {
      vary("rails", {{2.0}, {1.0, setup_.is_stated("rails") ? 0.3 : 1}});
    } else if (has_two_rails && is_socket(cell.transport) && cell.pairs > 1) {
      vary("rails", {{1.0}, {2.0, 0.3}});
    }
    if (setup->platform.nic.layer == LinkLayer::ethernet && cell.transport != Transport::dpdk) {
      vary("mtu", {{9000.0}, {1500.0}});
    }
    // Older versions of NCCL, and many virtual machines, have no NVLS.
    if (cell.algorithm == Algorithm::nvls && is_open("algorithm")) {
      all = crossed(all, "node.switch_reduces", {{}, {std::string("false"), 0.3}});
    }
    if (cell.is_ping_pong()) {
      vary("topology", {{}, {std::string("switch")}});
    } else if (cell.is_collective() && cell.ranks > cell.hosts) {
      vary("link_gbps", {{}, {port / 2, 0.3}, {port / 4, 0.1}});
    } else if (find_note(row_, Note::Kind::beside_others) != nullptr && has_two_rails) {
      vary("link_gbps", {{}, {port / 2}});
    } else if (has_two_rails && (cell.is_collective() || cell.pairs > 1)) {
      vary("link_gbps", {{}, {2 * port, 0.1}});
    }
    return all;
  }

  bool is_possible(const Changes& changes) const {
    return std::ranges::all_of(sweep_, [&](std::size_t row) {
      const std::optional<Setup> setup = changed(row, changes);
      return setup && (basis_ == Basis::latency ||
                       speed(row) * sustained_share(plan_.rows[row]) <=
                           ceilings_of(*setup).lowest().in_gbps() * kCeilingMargin);
    });
  }

  std::vector<std::size_t> probes() const {
    std::vector<std::size_t> rows;
    for (std::size_t step = 0; step <= kFurtherProbes && 2 * step < sweep_.size(); ++step) {
      rows.push_back(sweep_[basis_ == Basis::rate ? sweep_.size() - 1 - 2 * step : 2 * step]);
    }
    return rows;
  }

  /// Those that could have given the figures, each weighed by how well it does.
  OrdinarySetUps tried(OrdinarySetUps set_ups) const {
    const std::vector<std::size_t> rows = probes();
    std::erase_if(set_ups,
                  [&](const OrdinarySetUp& set_up) { return !is_possible(set_up.changes); });
    for (OrdinarySetUp& set_up : set_ups) {
      set_up.weight = set_up.odds;
      for (const std::size_t row : rows) {
        const std::optional<Setup> setup = changed(row, set_up.changes);
        const Symptoms simulated =
            (setup ? trials_.run(*setup, {}, basis_) : std::nullopt).value_or(Symptoms{});
        // The sizes of a sweep err together, so all of them count as one.
        set_up.weight *= std::pow(rate_likelihood(simulated, {.speed = speed(row)}, 0),
                                  1 / static_cast<double>(rows.size()));
        // A dip at the largest size is no reason to take another set-up.
        const Deviation deviation = deviation_from(simulated, row_, speed(row));
        if (row == lead_ || (set_up.deviation.is_telling_alone() && deviation.is_inside() &&
                             basis_ == Basis::rate && speed(row) > speed(lead_))) {
          set_up.deviation = deviation;
          set_up.limit = stage_named(simulated.bottleneck);
        }
      }
    }
    return set_ups;
  }

  static bool fits(const OrdinarySetUp& set_up) { return !set_up.deviation.is_telling_alone(); }

  /// The most usual of those that fit about as well as the best, or null.
  static const OrdinarySetUp* best_of(const OrdinarySetUps& set_ups) {
    double most = 0;
    for (const OrdinarySetUp& set_up : set_ups) {
      most = fits(set_up) ? std::max(most, set_up.weight) : most;
    }
    const auto found = std::ranges::find_if(set_ups, [&](const OrdinarySetUp& set_up) {
      return fits(set_up) && set_up.weight * kTellingOdds >= most;
    });
    return found == set_ups.end() ? nullptr : &*found;
  }

  static Restatement choice_among(const OrdinarySetUps& set_ups) {
    if (set_ups.empty()) {
      return {};
    }
    const OrdinarySetUp* const best = best_of(set_ups);
    if (best == nullptr) {
      const auto first_within = [&](double factor) {
        return std::ranges::find_if(set_ups, [&](const OrdinarySetUp& set_up) {
          return set_up.odds == 1 && set_up.deviation.gap > -std::log(factor);
        });
      };
      // To beat an ordinary set-up is no fault.
      const auto nearest = first_within(first_within(1) != set_ups.end() ? 1 : kNearMiss);
      return {.assumed = (nearest != set_ups.end() ? *nearest : set_ups.front()).changes};
    }
    Restatement choice;
    for (const Assignment& change : best->changes) {
      const bool has_rival = std::ranges::any_of(set_ups, [&](const OrdinarySetUp& other) {
        const Assignment* const own = find_named(other.changes, change.name);
        return (own == nullptr || own->value != change.value) && fits(other) &&
               other.weight * kTellingOdds >= best->weight;
      });
      (has_rival ? choice.assumed : choice.inferred).push_back(change);
    }
    return choice;
  }

  Restatement of_unknown_gpus() const {
    OrdinarySetUps all = ordinary_set_ups({platform_named("dgx-spark")});
    if (is_partly_given()) {
      return choice_among(tried(all));
    }
    for (const char* board : {"hgx-h100", "ndv4"}) {
      std::ranges::move(ordinary_set_ups({platform_named(board)}), std::back_inserter(all));
    }
    all = tried(all);
    return best_of(all) != nullptr
               ? choice_among(all)
               : undescribed("the log names no GPU, and its figures fit no built-in platform");
  }

  /// Whatever the machine, a stream that fills its link or keeps its pace is healthy.
  std::optional<Restatement> as_filled_link() const {
    if (row_.outcome.loss_pct >= kNotableLossPct) {
      return std::nullopt;  // The sender outran it, so it is not the sender's link.
    }
    for (const double mtu : {1500.0, 9000.0}) {
      Restatement filled{.assumed = {platform_named("generic")}, .judges_only_full_rate = true};
      if (is_open("mtu")) {
        filled.assumed.push_back({"mtu", mtu});
      }
      const std::optional<Setup> setup = changed(lead_, filled.assumed);
      const auto link = setup ? link_filled(*setup, speed(lead_), kSharpFit) : std::nullopt;
      if (link && !setup->cell.is_paced()) {
        filled.inferred.push_back({"link_gbps", link->in_gbps()});
        Changes all = filled.assumed;
        all.push_back(filled.inferred.front());
        if (is_possible(all)) {
          return filled;
        }
      }
    }
    return std::nullopt;
  }

  /// A paste that only mentions a Spark may be of its RJ45 port, or of another machine.
  std::optional<Restatement> as_ordinary_port() const {
    const bool may_be = is_assumed(row_, "platform") && is_socket(row_.cell.transport) &&
                        !row_.cell.is_collective() && basis_ == Basis::rate && !is_partly_given() &&
                        speed(lead_) < kFastestRj45.in_gbps();
    return may_be ? as_filled_link() : std::nullopt;
  }

  /// Whether its rate is just that of a state that only Sparks get into.
  bool shows_spark_state() const {
    return std::ranges::any_of(fault_book().faults, [&](const Fault& fault) {
      const std::vector<Changes> variants =
          fault.only_on_spark ? fault.variants(setup_) : std::vector<Changes>{};
      return !variants.empty() && row_.cell.payload >= kibibytes(4) && !row_.cell.is_paced() &&
             std::abs(gap(speed(lead_),
                          ceilings_of(with_changes(setup_, variants.front())).wire.in_gbps())) <
                 kSharpFit;
    });
  }

  /// Whether the run is bad on any machine.
  bool is_bad_anywhere() const {
    if (basis_ == Basis::rate) {
      return row_.outcome.loss_pct >= kNotableLossPct ||
             (row_.cell.transport == Transport::roce && row_.cell.payload >= kibibytes(4) &&
              !row_.cell.is_paced() && speed(lead_) < kSlowestRdma.in_gbps());
    }
    const OrdinarySetUps servers = tried(ordinary_set_ups({platform_named("generic")}));
    return std::ranges::all_of(servers, [](const OrdinarySetUp& server) {
      return server.deviation.gap < -std::log(kSlowestLatency);
    });
  }

  Restatement as_ordinary_server() const {
    Restatement choice = choice_among(tried(ordinary_set_ups({platform_named("generic")})));
    for (Changes* const changes : {&choice.assumed, &choice.inferred}) {
      std::erase_if(*changes, [](const Assignment& change) { return change.name == "platform"; });
    }
    choice.assumed.push_back(platform_named("generic"));
    return choice;
  }

  /// A stream's print-out that names no machine is taken for a Spark's, the default, only as far as
  /// its figures allow.
  Restatement of_unknown_machine() const {
    const bool may_be_spark = !setup_.is_stated("platform");
    if (basis_ == Basis::rate && is_open("link_gbps") && !is_partly_given()) {
      if (std::optional<Restatement> filled = as_filled_link()) {
        return *filled;
      }
    }
    if (may_be_spark && basis_ == Basis::rate && shows_spark_state()) {
      return {.assumed = {platform_named("dgx-spark")}};
    }
    const OrdinarySetUps sparks = may_be_spark ? tried(ordinary_set_ups({})) : OrdinarySetUps{};
    const OrdinarySetUp* const best = best_of(sparks);
    const bool has_only_link = may_be_spark && !is_open("link_gbps") && is_open("rails");
    if (has_only_link && (best == nullptr || best->limit == Stage::wire)) {
      return as_ordinary_server();
    }
    if (best != nullptr || is_partly_given()) {
      Restatement choice = choice_among(sparks);
      if (best != nullptr && is_hardware(best->limit) && best->limit != Stage::wire &&
          std::abs(best->deviation.gap) < kSharpFit) {
        choice.inferred.push_back(platform_named("dgx-spark"));
      } else if (may_be_spark && !is_open("rails")) {
        choice.assumed.push_back(platform_named("dgx-spark"));
      }
      return choice;
    }
    return is_bad_anywhere()
               ? Restatement{.assumed = {platform_named("generic")}}
               : undescribed(
                     "the print-out names no machine, and its figures fit neither a Spark "
                     "nor a full link");
  }

  const Plan& plan_;
  const SizeSweep& sweep_;
  Catalog& catalog_;
  SimulationCache& trials_;
  Basis basis_;
  std::size_t lead_;  ///< The row that tells most: the largest size, or a latency's smallest.
  const Row& row_;
  const Setup& setup_;
};

/// A paste is one machine, so a command that filled a link once describes it for its other runs.
void judge_collapses_by_repeats(const Plan& plan, std::span<Restatement> restatements) {
  std::map<std::string, std::size_t> filled;
  for (std::size_t i = 0; i < plan.rows.size(); ++i) {
    if (restatements[i].judges_only_full_rate) {
      filled.emplace(identity(plan.rows[i].cell), i);
    }
  }
  for (std::size_t i = 0; i < plan.rows.size() && !filled.empty(); ++i) {
    const auto repeat = filled.find(identity(plan.rows[i].cell));
    if (!restatements[i].why_undescribed.empty() && repeat != filled.end() &&
        rate_of(plan.rows[repeat->second]) > kCollapse * rate_of(plan.rows[i]).value_or(0)) {
      restatements[i] = restatements[repeat->second];
      restatements[i].judges_only_full_rate = false;
    }
  }
}

}  // namespace
}  // namespace diagnosing

Plan with_inferred_set_ups(Plan plan, Catalog& catalog, const Backend& backend) {
  using namespace diagnosing;
  if (std::ranges::none_of(plan.rows, is_print_out)) {
    return plan;
  }
  SimulationCache trials(backend);
  std::vector<Restatement> restatements(plan.rows.size());
  for (const SizeSweep& sweep : size_sweeps(plan.rows)) {
    const Row& first = plan.rows[sweep.front()];
    if (is_print_out(first) && lack_of(first).empty()) {
      const Restatement found = SweepInference(plan, sweep, catalog, trials).run();
      for (const std::size_t row : sweep) {
        restatements[row] = found;
      }
    }
  }
  judge_collapses_by_repeats(plan, restatements);
  return restated(std::move(plan), restatements, catalog);
}

}  // namespace wiretwin
