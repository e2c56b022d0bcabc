#include "hw/doctor/doctor.h"

#include <fmt/format.h>

#include "hw/doctor/checks.h"
#include "hw/host/this_machine.h"

namespace wiretwin::hw {
namespace {

/// The platform is built in under a name of its own, because the host may be another machine.
Setup setup_for(const HostState& host, Catalog& catalog, const std::string& software) {
  const std::string name = "examined";
  if (catalog.built_in("platform", name) == nullptr) {
    catalog.add_platform(name, describe_machine(host.platform, host.cores, host.nics));
  }
  Cell cell;
  assign(cell, "platform", name);
  assign(cell, "software", software);
  assign(cell, "hosts", 2);
  assign(cell, "duration_s", from_seconds(1));
  return catalog.resolve(cell);
}

Changes state_of(const PciDevice& nic) {
  Changes state;
  if (nic.narrowest) {
    state = {number("pcie_gen", nic.narrowest->gen), number("pcie_lanes", nic.narrowest->lanes)};
  }
  if (const NetworkPort* const port = live_port(nic)) {
    state.push_back(number("mtu", port->mtu.count()));
    if (port->link && nic.link) {
      state.push_back({"link_gbps", port->link->in_gbps()});
    }
  }
  return state;
}

Finding platform_finding(const std::string& platform) {
  if (!is_server_platform(platform)) {
    return {Severity::ok, "platform", platform, "Recognised."};
  }
  return {Severity::note, "platform", platform,
          platform == kUnknownPlatform
              ? "No built-in platform describes this machine, so the costs here are rough."
              : "Recognised by its NIC. Servers' cores differ, so the costs here are rough.",
          "Measure a few cells and run `wiretwin calibrate` on them."};
}

}  // namespace

Changes joined(Changes first, const Changes& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Assignment number(std::string name, Count value) {
  return {std::move(name), static_cast<double>(value)};
}

const NetworkPort* live_port(const PciDevice& nic) {
  const NetworkPort* fastest = nullptr;
  for (const NetworkPort& port : nic.ports) {
    if (port.has_carrier && (fastest == nullptr || port.link > fastest->link)) {
      fastest = &port;
    }
  }
  return fastest;
}

Examination::Examination(const HostState& state, Catalog& catalog, const Backend& model)
    : host(state),
      model_(model),
      wiretwin_(setup_for(state, catalog, "wiretwin")),
      daqiri_(setup_for(state, catalog, "daqiri")) {}

Changes Examination::bulk_through(const PciDevice& nic) const {
  if (nic.is_connectx() || !host.rdma_ports.empty()) {
    return joined(state_of(nic),
                  {{"transport", "roce"}, {"roce_op", "write"}, number("payload_bytes", 65536)});
  }
  return joined(state_of(nic), {{"transport", "dpdk"}, number("payload_bytes", 1400)});
}

Changes Examination::bulk_of(std::string_view transport, Bytes payload) const {
  return joined(host.nics.empty() ? Changes{} : state_of(host.nics.front()),
                {{"transport", std::string(transport)}, number("payload_bytes", payload.count())});
}

std::optional<Cost> Examination::cost(const Changes& cell, const Changes& fix) const {
  return compare(wiretwin_, cell, joined(cell, fix));
}

std::optional<Cost> Examination::small_packet_cost(const Changes& fault) const {
  const Changes cell = bulk_of("dpdk", Bytes{64});
  return compare(daqiri_, joined(cell, fault), cell);
}

std::optional<Cost> Examination::compare(const Setup& base, const Changes& before,
                                         const Changes& after) const {
  try {
    const Row now = model_.run(with_changes(base, before));
    const Row fixed = model_.run(with_changes(base, after));
    if (!now.outcome.gbps || !fixed.outcome.gbps) {
      return std::nullopt;
    }
    const Cell& cell = now.cell;
    return Cost{Rate::gbps(std::max(0.0, *fixed.outcome.gbps - *now.outcome.gbps)),
                fmt::format("predicted {:.1f} Gb/s, against {:.1f} without it; {}, {}, {} B",
                            *now.outcome.gbps, *fixed.outcome.gbps, cell.software,
                            name_of(cell.transport), cell.payload.count())};
  } catch (const SettingError&) {
    return std::nullopt;
  }
}

std::vector<Finding> examine(const HostState& host, Catalog& catalog, const Backend& model,
                             const Installation& installation) {
  Examination exam(host, catalog, model);
  check_backends(exam, installation);
  exam.add(platform_finding(host.platform));
  for (const auto check : {check_buses, check_ports, check_spark, check_rdma, check_lossless,
                           check_counters, check_memory, check_cores, check_sockets, check_gpus}) {
    check(exam);
  }
  return std::move(exam.findings);
}

}  // namespace wiretwin::hw
