#include "model/traffic/traffic_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/base/draws.h"
#include "model/base/text.h"
#include "model/network/topology.h"
#include "model/network/wire.h"
#include "model/scenario/unlike_hosts.h"
#include "model/traffic/traffic_hosts.h"

namespace wiretwin {
namespace {

constexpr Bytes kBulkMessage = mebibytes(1);
/// A message goes at the full rate, so a paced flow keeps to its target only if they are small.
constexpr Bytes kPacedMessage = kibibytes(64);
constexpr Bytes kIpAndUdpHeaders{28};

/// A flow of some size is a transfer: reliable and in large pieces, unless it says otherwise.
void add_transfer_defaults(Cell& cell, const Software& software) {
  const bool has_roce = std::ranges::count(software.transports, Transport::roce) > 0;
  default_to(cell, "transport", has_roce ? Transport::roce : software.defaults.transport);
  Bytes payload = cell.is_paced() ? kPacedMessage : kBulkMessage;
  if (cell.transport == Transport::dpdk) {
    payload = largest_dpdk_payload(cell.mtu);
  } else if (cell.transport == Transport::udp) {
    payload = std::min(cell.mtu - kIpAndUdpHeaders, kLargestDatagram);
  }
  default_to(cell, "payload_bytes", payload);
}

Setup setup_of(const FlowKind& kind, Count ranks, const Setup& whole) {
  Cell cell{.overrides = whole.cell.overrides};
  for (const Setting& setting : settings()) {
    if (whole.is_stated(setting) && !is_of_network(setting.name) && setting.name != "duration_s") {
      setting.write(cell, setting.get(whole.cell));
    }
  }
  for (const auto& [name, value] : kind.settings) {
    setting_named(name).write(cell, value);
  }
  for (const char* const name :
       {"platform", "software", "link_gbps", "pcie_gen", "pcie_lanes", "mtu"}) {
    if (const Setting& setting = setting_named(name); !has_setting(cell, name)) {
      setting.write(cell, setting.get(whole.cell));
    }
  }
  const Software& software =
      descriptions_of(whole.cell).software.at({cell.software, whole.cell.platform});
  if (ranks > 0) {
    assign(cell, "ranks", ranks);
    cell.overrides["node.gpus"] = 1.0;
  } else {
    assign(cell, "hosts", Count{2});
  }
  if (kind.has_size) {
    add_transfer_defaults(cell, software);
  }
  Platform platform = whole.platform;
  platform.node.port_only = false;  // Each flow's own hosts are checked instead.
  const auto kept = std::make_shared<const Platform>(std::move(platform));
  Setup setup = make_setup(std::move(cell), *kept, software);
  if (!setup.overridden_descriptions) {
    setup.overridden_descriptions = kept;
  }
  setup.cell.descriptions = whole.cell.descriptions;
  setup.rep = whole.rep;
  return setup;
}

class TrafficPlanner {
 public:
  explicit TrafficPlanner(const Setup& setup)
      : cell_(setup.cell),
        file_(*cell_.traffic_file),
        hosts_(cell_),
        topology_(topology_of(cell_, cell_.hosts)),
        cabled_(static_cast<std::size_t>(cell_.hosts)),
        draws_(Draws(seed_of(setup)).next()) {
    check_senders(cell_);
    for (const std::string& name : host_platforms(cell_)) {
      is_port_.push_back(
          (name == cell_.platform ? setup.platform : descriptions_of(cell_).platforms.at(name))
              .node.port_only);
    }
    for (Count link = 0; link < topology_.links(); ++link) {
      if (const Count node = topology_.source_of(link); !topology_.is_switch(node)) {
        Rate& rate = cabled_[static_cast<std::size_t>(node)];
        rate = std::max(rate, topology_.cable_of(link).rate);
      }
    }
    for (const FlowKind& kind : file_.kinds) {
      std::vector<Count> ranks = kind.ranks >= 0 ? hosts_.of(kind.ranks) : std::vector<Count>{};
      if (ranks.size() == 1) {
        throw InputError(kind.where, "a collective needs two hosts or more; list them");
      }
      plan_.kinds.push_back(
          {located(kind.where, [&] { return setup_of(kind, std::ssize(ranks), setup); }),
           std::move(ranks)});
    }
    check_entries();
  }

  TrafficPlan plan() {
    for (const TrafficEntry& entry : file_.entries) {
      if (entry.arrivals) {
        add_arrivals(entry);
      } else {
        add_listed(entry);
      }
    }
    return std::move(plan_);
  }

 private:
  const Setup& setup_for(const TrafficEntry& entry) const {
    return plan_.kinds[static_cast<std::size_t>(entry.kind)].setup;
  }

  /// A host that is in both lists does not send to itself.
  Count pairs_of(const TrafficEntry& entry) const {
    const std::vector<Count>& from = hosts_.of(entry.from);
    std::vector<Count> to = hosts_.of(entry.to);
    std::ranges::sort(to);
    return std::ssize(from) * std::ssize(to) - std::ranges::count_if(from, [&](Count host) {
             return std::ranges::binary_search(to, host);
           });
  }

  double seconds_of(const TrafficEntry& entry) const {
    const Setup& setup = setup_for(entry);
    return to_seconds(std::min(cell_.duration - entry.start, setup.is_stated("duration_s")
                                                                 ? setup.cell.duration
                                                                 : Duration::max()));
  }

  /// `load` is a share of the senders' cables or the receivers', whichever carry less.
  double arrivals_per_second(const TrafficEntry& entry) const {
    const auto gbps_of = [&](Count list) {
      double sum = 0;
      for (const Count host : hosts_.of(list)) {
        sum += cabled_[static_cast<std::size_t>(host)].in_gbps();
      }
      return sum;
    };
    return entry.arrivals->load * std::min(gbps_of(entry.from), gbps_of(entry.to)) * 1e9 /
           (8 * entry.arrivals->sizes.mean_bytes());
  }

  void check_ports(const TrafficEntry& entry, const Location& where) const {
    for (const bool receives : {false, true}) {
      for (const Count host : hosts_.of(receives ? entry.to : entry.from)) {
        if (const std::string problem = is_port_[static_cast<std::size_t>(host)]
                                            ? unfit_for_port(setup_for(entry).cell, receives)
                                            : "";
            !problem.empty()) {
          throw InputError(
              where,
              fmt::format("{} {}", in_quotes(topology_.names[static_cast<std::size_t>(host)]),
                          problem));
        }
      }
    }
  }

  double flows_in(const TrafficEntry& entry, const Location& where) const {
    if (setup_for(entry).cell.is_llm_step()) {
      throw InputError(where, "an LLM's step cannot be a flow; give its collective instead");
    }
    if (setup_for(entry).cell.is_collective()) {
      return 1;
    }
    const Count pairs = pairs_of(entry);
    if (pairs == 0) {
      throw InputError(where, "`from` and `to` are the same host; name two");
    }
    if (!entry.arrivals) {
      return static_cast<double>(pairs);
    }
    const double expected = arrivals_per_second(entry) * seconds_of(entry);
    return entry.arrivals->count > 0
               ? std::min(expected, static_cast<double>(entry.arrivals->count))
               : expected;
  }

  void check_entries() const {
    double flows = 0;
    double lasting = 0;
    for (const TrafficEntry& entry : file_.entries) {
      const Location where{file_.path, entry.line};
      if (entry.start >= cell_.duration) {
        throw InputError(where,
                         fmt::format("start_s: {} is not within duration_s, {}; lengthen that",
                                     to_seconds(entry.start), to_seconds(cell_.duration)));
      }
      check_ports(entry, where);
      const double own = flows_in(entry, where);
      const Cell& cell = setup_for(entry).cell;
      flows += own;
      if (entry.size == Bytes{} && !entry.arrivals) {
        lasting += own * static_cast<double>(
                             cell.is_collective() ? 0 : flows_of(cell) * cell.directions());
      }
      if (flows > kMostFlows) {
        throw InputError(
            where,
            fmt::format("that makes about {:.0f} flows, and the limit is {}; {}", flows, kMostFlows,
                        entry.arrivals ? "shorten duration_s, or give a `count`" : "list fewer"));
      }
      if (lasting > kMostLastingFlows) {
        throw InputError(where, fmt::format("that makes {:.0f} connections that last, and the "
                                            "limit is {}; give the flows `bytes`",
                                            lasting, kMostLastingFlows));
      }
    }
  }

  void add_listed(const TrafficEntry& entry) {
    PlannedFlow flow{.kind = entry.kind, .size = entry.size, .start = entry.start};
    if (setup_for(entry).cell.is_collective()) {
      plan_.flows.push_back(flow);
      return;
    }
    for (const Count from : hosts_.of(entry.from)) {
      for (const Count to : hosts_.of(entry.to)) {
        if (from != to) {
          flow.from = from;
          flow.to = to;
          plan_.flows.push_back(flow);
        }
      }
    }
  }

  Count any_of(Count list) {
    const std::vector<Count>& hosts = hosts_.of(list);
    return hosts[static_cast<std::size_t>(draws_.below(std::ssize(hosts)))];
  }

  void add_arrivals(const TrafficEntry& entry) {
    const double rate = arrivals_per_second(entry);
    const double seconds = seconds_of(entry);
    double time = 0;
    for (Count drawn = 0; drawn < entry.arrivals->count || entry.arrivals->count == 0; ++drawn) {
      time -= std::log(1 - draws_.uniform()) / rate;
      if (time >= seconds) {
        return;
      }
      PlannedFlow flow{.kind = entry.kind,
                       .size = entry.arrivals->sizes.at(draws_.uniform()),
                       .start = entry.start + from_seconds(time),
                       .is_drawn = true};
      while (flow.from == flow.to) {
        flow.from = any_of(entry.from);
        flow.to = any_of(entry.to);
      }
      plan_.flows.push_back(flow);
    }
  }

  const Cell& cell_;
  const TrafficFile& file_;
  TrafficHosts hosts_;
  Topology topology_;
  std::vector<bool> is_port_;
  std::vector<Rate> cabled_;  ///< Each host's fastest cable.
  Draws draws_;
  TrafficPlan plan_;
};

}  // namespace

void check_traffic(const Setup& setup) {
  TrafficPlanner planner(setup);
  if (const Count chosen = setup.cell.flow; chosen > 0) {
    if (const Count flows = std::ssize(planner.plan().flows); chosen > flows) {
      throw SettingError(
          "flow", fmt::format("{} is more than this traffic has; use at most {}", chosen, flows));
    }
  }
}

TrafficPlan plan_traffic(const Setup& setup) { return TrafficPlanner(setup).plan(); }

}  // namespace wiretwin
