// What the checks share: the host, the model of it, and the findings so far.
#pragma once

#include "hw/doctor/doctor.h"

namespace wiretwin::hw {

using Changes = std::vector<Assignment>;

class Examination {
 public:
  Examination(const HostState& state, Catalog& catalog, const Backend& model);

  /// The host's platform: a known one as it should be, and any other as it is.
  const Platform& platform() const { return wiretwin_.platform; }
  const Setup& setup() const { return wiretwin_; }

  /// Large transfers between two such hosts, through that NIC as it is now.
  Changes bulk_through(const PciDevice& nic) const;
  /// Large transfers of another transport, through the first NIC or on loopback.
  Changes bulk_of(std::string_view transport, Bytes payload) const;

  /// Empty where the model cannot run the cell.
  std::optional<Cost> cost(const Changes& cell, const Changes& fix) const;
  /// Of 64 B packets through DAQIRI's threads, which are the most sensitive to their cores.
  std::optional<Cost> small_packet_cost(const Changes& fault) const;

  void add(Finding finding) { findings.push_back(std::move(finding)); }

  const HostState& host;
  std::vector<Finding> findings;

 private:
  std::optional<Cost> compare(const Setup& base, const Changes& before, const Changes& after) const;

  const Backend& model_;
  Setup wiretwin_;
  Setup daqiri_;
};

/// The later value of a name wins.
Changes joined(Changes first, const Changes& second);
Assignment number(std::string name, Count value);

/// Its fastest interface that has a carrier, or null.
const NetworkPort* live_port(const PciDevice& nic);
Bytes free_hugepages(const HostState& host);
/// Empty if NVIDIA's driver is not loaded.
std::string gpu_driver(const HostState& host);

void check_backends(Examination& exam, const Installation& installation);
void check_buses(Examination& exam);
void check_ports(Examination& exam);
void check_spark(Examination& exam);
void check_rdma(Examination& exam);
void check_lossless(Examination& exam);
void check_counters(Examination& exam);
void check_memory(Examination& exam);
void check_cores(Examination& exam);
void check_sockets(Examination& exam);
void check_gpus(Examination& exam);

}  // namespace wiretwin::hw
